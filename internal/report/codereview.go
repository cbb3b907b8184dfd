package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// codeReview is a decision of the code_review policy, with its findings sorted by what a reader must do about them.
type codeReview struct {
	*events.Decision
	detail           codereview.Detail
	blocking, others []events.Point
	unreported       []standingGroup
}

// standingGroup is the findings that are not reported for one kind of reason.
type standingGroup struct {
	standing events.Standing
	// count is more than len(points) if the decision was cut to fit a message.
	count  int
	reason string
	points []events.Point
}

func presentCodeReview(d *events.Decision) layout {
	r := readCodeReview(d)
	return layout{
		kind:     heading("🔍", "Code Review"),
		result:   "gate: " + string(d.Gate),
		counts:   r.counts(),
		ownOrder: true,
		body:     r.body,
		brief:    r.brief,
	}
}

// codeReviewPage hides the quorum, which would mislead: a code review can fail without it, and by default needs every judge's vote to pass.
func codeReviewPage(*aggregate.Status) Page { return Page{FindingsByFile: true, HideQuorum: true} }

func readCodeReview(d *events.Decision) codeReview {
	r := codeReview{Decision: d, detail: detailOf[codereview.Detail](d)}
	byStanding := map[events.Standing][]events.Point{}
	for _, p := range d.Findings {
		byStanding[p.Standing] = append(byStanding[p.Standing], p)
	}
	r.blocking, r.others = partition(byStanding[events.StandingReported], mustFix)
	counts := &r.detail.Counts
	counts.Blocking = max(counts.Blocking, len(r.blocking))
	counts.Reported = max(counts.Reported, len(r.blocking)+len(r.others))
	for _, group := range []standingGroup{
		{standing: events.StandingUnconfirmed, count: counts.Unconfirmed, reason: "too few judges agree"},
		{standing: events.StandingRefuted, count: counts.Refuted, reason: "the verifier found no problem"},
		{standing: events.StandingIgnored, count: counts.Ignored, reason: "an ignore rule applies"},
		{standing: events.StandingOutOfScope, count: counts.OutOfScope, reason: "not part of this change"},
	} {
		group.points = byStanding[group.standing]
		group.count = max(group.count, len(group.points))
		if group.count > 0 {
			r.unreported = append(r.unreported, group)
		}
	}
	return r
}

// label is the group's count and standing, as in "3 out of scope".
func (g standingGroup) label() string {
	return strconv.Itoa(g.count) + " " + Phrase(string(g.standing))
}

func (r codeReview) counts() []string {
	reported := wording.Count(r.detail.Counts.Reported, "finding")
	if n := r.detail.Counts.Blocking; n > 0 {
		reported += fmt.Sprintf(", %d blocking", n)
	}
	unreported := 0
	for _, group := range r.unreported {
		unreported += group.count
	}
	if unreported == 0 {
		return []string{reported}
	}
	return []string{reported, fmt.Sprintf("%d not reported", unreported)}
}

func (r codeReview) body() []doc.Block {
	counts := r.detail.Counts
	folds := lists.Map(r.unreported, unreportedFold)
	folds = append(folds,
		doc.ClosedFold(doc.Text(wording.Count(len(r.Suggestions), "general suggestion")), doc.Bullets(remarks(r.Suggestions)...)),
		doc.ClosedFold(doc.Text(wording.Count(len(r.Strengths), "strength")), doc.Bullets(remarks(r.Strengths)...)),
		r.comments(),
	)
	return []doc.Block{
		r.reportedSection(heading("🛑", "Blocking"), r.blocking, counts.Blocking),
		r.reportedSection(heading("💬", "Not Blocking"), r.others, counts.Reported-counts.Blocking),
		revision(r.reportedOnly(), "above"),
		doc.Section(heading("🗂️", "Not Reported"), folds...),
		dismissed(r.Decision),
		doc.Fold(doc.Text("Judges"), r.judges(), doc.Paragraph(doc.Text(r.rules()).In(doc.Muted))),
		doc.Section(heading("👉", "Next Steps"), doc.Bullets(entries(r.NextSteps)...)),
	}
}

func (r codeReview) brief() []doc.Block {
	unreported := lists.Map(r.unreported, standingGroup.label)
	return []doc.Block{
		facts(r.Decision, fact{"Reported", r.counts()[0]}, fact{"Not reported", strings.Join(unreported, ", ")}),
		top("Blocking", someLines, r.blocking, briefFinding),
		top("Not blocking", someLines, r.others, briefFinding),
		top("No vote", fewLines, slices.DeleteFunc(slices.Clone(r.Judges), hasVoted), func(j events.Judge) doc.Block {
			return textEntry(Join(" — ", j.Judge+": "+string(j.Status), j.Summary))
		}),
		top("Next steps", fewLines, r.NextSteps, textEntry),
	}
}

func hasVoted(j events.Judge) bool { return j.Status == events.Counted }

// reportedOnly returns the decision with only the findings that this review or the earlier one reported.
func (r codeReview) reportedOnly() *events.Decision {
	d := *r.Decision
	d.Findings = slices.Concat(r.blocking, r.others)
	d.Resolved = lists.Filter(d.Resolved, func(p events.Point) bool { return p.Standing == "" || p.Standing == events.StandingReported })
	return &d
}

// judges shows how many of each judge's findings are reported, and why a judge has no vote.
func (r codeReview) judges() doc.Block {
	raised := map[string]int{}
	reported := map[string]int{}
	scanners := map[string]bool{}
	for _, p := range r.Findings {
		for _, s := range p.Sources {
			scanners[s.Judge] = s.Tool != ""
		}
		for _, judge := range p.Judges {
			raised[judge]++
			if p.Standing == events.StandingReported {
				reported[judge]++
			}
		}
	}
	for _, dismissal := range r.Dismissed {
		for _, judge := range dismissal.Finding.Judges {
			raised[judge]++
		}
	}
	var rows [][]doc.Line
	for _, judge := range r.Judges {
		look, word := seatStyle(judge, verdictStyle)
		verdict := doc.Text(strings.ToLower(word)).In(look.tone)
		// A scanner's verdict sums up all its results, including those outside the change, so "block" would mislead.
		if hasVoted(judge) && (word == "" || scanners[judge.Judge]) {
			verdict = doc.Text("findings only")
		}
		if !hasVoted(judge) || judge.Partial {
			verdict = doc.Join(verdict, doc.Words(wording.Clip(cmp.Or(judge.Summary, judge.Refusal), briefQuote)).After(": "))
		}
		rows = append(rows, []doc.Line{doc.Text(judge.Judge), doc.Textf("%d", raised[judge.Judge]), doc.Textf("%d", reported[judge.Judge]), verdict})
	}
	return doc.Table([]string{"Judge", "Raised", "Reported", "Verdict"}, rows)
}

func (r codeReview) comments() doc.Block {
	var blocks []doc.Block
	for _, judge := range r.Judges {
		if hasVoted(judge) && judge.Summary != "" {
			blocks = append(blocks, proseEntry(label(judge.Judge), judge.Summary))
		}
	}
	return doc.ClosedFold(doc.Text("Comments from "+wording.Count(len(blocks), "judge")), doc.Bullets(blocks...))
}

// rules says in a sentence or two which findings count, and which fail the gate.
func (r codeReview) rules() string {
	files := wording.Count(r.detail.ChangedFiles, "changed file")
	scope := map[codereview.Scope]string{
		codereview.ScopeAdded: "In scope: the added lines of " + files + ".",
		codereview.ScopeHunks: "In scope: the lines that the diff shows, in " + files + ".",
		codereview.ScopeFiles: "In scope: " + files + ".",
		codereview.ScopeAll:   "Every file is in scope.",
	}[r.detail.Scope]
	switch r.detail.FailOn {
	case "", codereview.FailOnNone:
		return scope
	case events.Critical:
		return scope + " A critical finding blocks."
	default:
		return scope + " A finding of " + string(r.detail.FailOn) + " severity or worse blocks."
	}
}
