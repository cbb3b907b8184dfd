package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// finding is a finding of this run, whether or not it is reported. One that a judge still raises must not be marked as fixed.
type finding struct {
	events.Point
	// file is nil for a finding outside the diff.
	file          *changedFile
	sourcesInFile []events.Source
	// codes and rules are digests of the finding's lines and rule ids. titles has each judge's title, split into words.
	codes, rules []string
	titles       [][]string
	comment      *earlierComment
}

func newFindings(decisions []*events.Decision, d *diff) []*finding {
	var findings []*finding
	for _, decision := range decisions {
		for _, p := range decision.Findings {
			findings = append(findings, newFinding(p, d))
		}
		for _, dismissed := range decision.Dismissed {
			dismissed.Finding.Standing = events.StandingIgnored
			findings = append(findings, newFinding(dismissed.Finding, d))
		}
	}
	if len(decisions) > 1 {
		slices.SortStableFunc(findings, func(a, b *finding) int { return b.Priority.Rank() - a.Priority.Rank() })
	}
	return findings
}

func newFinding(p events.Point, d *diff) *finding {
	f := &finding{Point: p, file: d.locate(p.Path), titles: [][]string{words(p.Title)}}
	f.codes = []string{f.file.code(p.Line)}
	for _, s := range p.Sources {
		f.titles = append(f.titles, words(s.Text))
		if s.Rule != "" && s.Tool != "" {
			f.rules = append(f.rules, digest(s.Rule))
		}
		if f.file != nil && d.locate(s.Path) == f.file {
			f.sourcesInFile = append(f.sourcesInFile, s)
			f.codes = append(f.codes, f.file.code(s.Line))
		}
	}
	return f
}

// longestTitle is how much of a title is kept in a marker, and so how much is compared.
const longestTitle = 200

func (f *finding) marker(key, commit string) marker {
	m := marker{key: key, title: wording.Clip(f.Title, longestTitle), commit: commit, line: f.Line, code: f.codes[0], rule: cmp.Or(f.rules...)}
	m.path = digest(events.CleanPath(f.Path))
	if f.file != nil {
		m.path = digest(f.file.Path)
		m.fileDigest = f.file.digest
	}
	m.judges = lists.Map(f.Judges, func(judge string) string { return digest(events.Fold(judge)) })
	return m
}

// earlierComment is a comment that an earlier run posted.
type earlierComment struct {
	Posted
	marker
	words []string
	// file is nil if the diff no longer has the comment's file.
	file *changedFile
	// codeAt lists the lines of the file that now have the comment's code.
	codeAt               []int
	matched, raisedAgain bool
}

func newEarlierComment(posted Posted, m marker, d *diff) *earlierComment {
	c := &earlierComment{Posted: posted, marker: m, words: words(m.title), file: d.load(d.byDigest[m.path])}
	if c.file == nil {
		return c
	}
	for number := range c.file.lines {
		if c.code != "" && c.file.code(number) == c.code {
			c.codeAt = append(c.codeAt, number)
		}
	}
	return c
}

func (c *earlierComment) withBody(body string) Posted {
	return Posted{ID: c.ID, Discussion: c.Discussion, Body: body}
}

// evidence ranks how likely it is that a comment is about a finding. It cannot be exact: lines move, and models reword findings in each run.
type evidence int

const (
	unrelated    evidence = iota
	sameLine              // the same line of code, but a different title
	sameWords             // a similar title, on another line or an edited one
	lineAndWords          // both
	identical             // both, and nothing else has changed either
)

// compare returns the evidence that a comment is about a finding, and the share of words that their titles have in common.
func (c *earlierComment) compare(f *finding) (evidence, float64) {
	sameFile := c.file != nil && c.file == f.file || c.file == nil && c.path == digest(events.CleanPath(f.Path))
	sameCode := c.code != "" && slices.Contains(f.codes, c.code)
	// Require the same file, unless the comment's file is gone and the code matches. A file added and then renamed has no old path in the diff.
	if !sameFile && (c.file != nil || !sameCode) {
		return unrelated, 0
	}
	bothScanned := c.rule != "" && len(f.rules) > 0
	if bothScanned && !slices.Contains(f.rules, c.rule) {
		return unrelated, 0
	}
	shared := 0.0
	for _, title := range f.titles {
		shared = max(shared, overlap(c.words, title))
	}
	similar := shared >= 0.5
	isNear := func(line int) bool { return distance(line, f.Line) <= 5 }
	switch {
	case sameCode && shared == 1 && c.line == f.Line && c.rule == cmp.Or(f.rules...):
		return identical, shared
	case sameCode && (bothScanned || similar):
		return lineAndWords, shared
	case c.fixed || !sameFile:
		return unrelated, 0
	case shared == 1, similar && !bothScanned && (isNear(c.line) || slices.ContainsFunc(c.codeAt, isNear)):
		return sameWords, shared
	case sameCode && len(c.codeAt) == 1:
		return sameLine, shared
	}
	return unrelated, 0
}

// match gives each finding at most one comment and each comment at most one finding, the surest pairs first.
func match(comments []*earlierComment, findings []*finding) {
	type pair struct {
		comment  *earlierComment
		finding  *finding
		evidence evidence
		shared   float64
	}
	var pairs []pair
	for _, c := range comments {
		for _, f := range findings {
			if e, shared := c.compare(f); e != unrelated {
				pairs = append(pairs, pair{c, f, e, shared})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.evidence, a.evidence), cmp.Compare(b.shared, a.shared),
			cmp.Compare(distance(a.comment.line, a.finding.Line), distance(b.comment.line, b.finding.Line)))
	})
	for _, p := range pairs {
		if !p.comment.matched && p.finding.comment == nil {
			p.comment.matched = true
			p.finding.comment = p.comment
		}
		// A second comment can match a finding if two findings were merged, or two jobs posted it at once. Do not mark that comment as fixed.
		if p.comment.matched || p.evidence >= lineAndWords && p.shared == 1 {
			p.comment.raisedAgain = true
		}
	}
}

func distance(a, b int) int { return max(a-b, b-a) }

// words returns a title's distinct words, sorted.
func words(title string) []string {
	all := strings.FieldsFunc(strings.ToLower(wording.Clip(title, longestTitle)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slices.Sort(all)
	return slices.Compact(all)
}

// overlap is Dice's coefficient of two sorted sets: 1 if they are equal, and 0 if they share nothing.
func overlap(a, b []string) float64 {
	if slices.Equal(a, b) {
		return 1
	}
	shared := 0
	for _, word := range a {
		if _, found := slices.BinarySearch(b, word); found {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}
