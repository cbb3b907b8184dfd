// Package review works out which findings of a code review to post on which lines, and which earlier comments
// to mark as fixed. It calls no server. All that it knows of earlier runs is in the comments that they left.
package review

import (
	"io/fs"
	"slices"

	"github.com/gavel/gavel/events"
)

// Results are what a job decided.
type Results struct {
	// Key tells this gate's comments from those of other gates.
	Key       string
	Decisions []*events.Decision
	// Incomplete says that bad input kept some reviews from being decided.
	Incomplete bool
	// Limit is how many findings may have a comment. Those of the highest rank get one.
	Limit int
	// Checkout, if set, has the files that the judges read.
	Checkout fs.FS
}

// Request is a pull request or merge request as its server shows it.
type Request struct {
	GitLab bool
	// Commit is its latest commit.
	Commit string
	Files  []File
	// Posted are the comments on lines that the job's own account wrote.
	Posted []Posted
}

// Posted is a comment on the server.
type Posted struct {
	ID int64
	// Discussion is GitLab's id for the comment and its replies.
	Discussion string
	Body       string
}

// Comment is a new comment. Its lines are all in one hunk of the server's diff.
type Comment struct {
	Path, OldPath string
	// StartLine is before Line, or 0 for a comment on one line.
	StartLine, Line int
	// OldLine is the number that Line had before the change, or 0 if the change adds it.
	OldLine int
	Body    string
}

// Edit is a comment with its new text. Its finding is either fixed, or back after it was fixed.
type Edit struct {
	Posted
	Fixed bool
}

// Plan is what brings a request's comments up to date.
type Plan struct {
	New   []Comment
	Edits []Edit
	// SummaryOnly counts the reported findings that get no comment: they are on no line of the diff, or past the limit.
	SummaryOnly int
}

// NewPlan compares the findings with the comments. Once its plan is carried out, the same results give an empty one.
func NewPlan(results Results, request Request) Plan {
	diff := newDiff(request.Files, results.Checkout)
	findings := newFindings(results.Decisions, diff)
	var earlier []*earlierComment
	for _, posted := range request.Posted {
		if m, ok := parseMarker(posted.Body, results.Key); ok {
			earlier = append(earlier, newEarlierComment(posted, m, diff))
		}
	}
	match(earlier, findings)

	var plan Plan
	commented := 0
	for _, f := range findings {
		if f.Standing != events.StandingReported {
			continue
		}
		switch {
		case f.comment != nil && f.comment.fixed:
			// Leave out the suggestion: the existing comment may be on different lines from those that it replaces.
			body := f.marker(results.Key, request.Commit).String() + describe(f.Point)
			plan.Edits = append(plan.Edits, Edit{Posted: f.comment.withBody(body)})
		case f.comment != nil:
		case commented < results.Limit && f.file.shows(f.Line, f.Line):
			plan.New = append(plan.New, newComment(f, results.Key, request))
		default:
			plan.SummaryOnly++
			continue
		}
		commented++
	}
	for _, c := range earlier {
		if c.isFixed(results, request.Commit) {
			plan.Edits = append(plan.Edits, Edit{Posted: c.withBody(fixedBody(c, request.Commit)), Fixed: true})
		}
	}
	return plan
}

func newComment(f *finding, key string, request Request) Comment {
	c := Comment{Path: f.file.Path, OldPath: f.file.OldPath, Line: f.Line}
	c.Body = f.marker(key, request.Commit).String() + describe(f.Point)
	for _, s := range f.sourcesInFile {
		block, ok := suggestion(s, f.file, request.GitLab)
		if !ok {
			continue
		}
		// A suggestion replaces the lines that its comment is on.
		c.Body += block
		c.Line = max(s.Line, s.EndLine)
		if s.Line < c.Line {
			c.StartLine = s.Line
		}
		break
	}
	c.OldLine = f.file.lines[c.Line].oldNumber
	return c
}

// isFixed reports whether a later push has fixed the comment's finding. It is not enough that nobody raised the finding again.
func (c *earlierComment) isFixed(results Results, commit string) bool {
	if c.fixed || c.raisedAgain || c.commit == commit || results.Incomplete {
		return false
	}
	if slices.ContainsFunc(results.Decisions, func(d *events.Decision) bool { return d.Truncated }) {
		return false
	}
	if slices.ContainsFunc(c.judges, func(judge string) bool { return !hasVoted(results.Decisions, judge) }) {
		return false
	}
	// A scanner's silence proves a fix, since it is deterministic. A model may just have overlooked the problem, so the file must have changed too.
	return c.rule != "" || c.file == nil || c.file.digest != "" && c.file.digest != c.fileDigest
}

// hasVoted reports whether a judge has a seat in at least one decision, and gave a complete vote in every seat that it has.
func hasVoted(decisions []*events.Decision, judgeDigest string) bool {
	seated := false
	for _, d := range decisions {
		for _, judge := range d.Judges {
			if digest(events.Fold(judge.Judge)) != judgeDigest {
				continue
			}
			if judge.Status != events.Counted || judge.Partial {
				return false
			}
			seated = true
		}
	}
	return seated
}
