package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

func presentVote(d *events.Decision) layout {
	detail := detailOf[vote.Detail](d)
	l := layout{
		kind:   heading("🗳️", "Vote"),
		result: voteResult(d, detail),
		asked:  staging(d, detail.Stage, detail.Asked),
		body:   func() []doc.Block { return voteBody(d, detail) },
		brief:  func() []doc.Block { return voteBrief(d, detail) },
	}
	if detail.Label != "" {
		l.headline = "Voted “" + wording.Clip(detail.Label, briefName) + "”"
	}
	return l
}

func votePage(s *aggregate.Status) Page {
	page := Page{Labels: voteLabels(s)}
	// Show no confidence after an override or a failed rule. A reader would think that it applied to that result, and not to the vote's.
	if s.Decision != nil && s.Outcome == vote.Decided && s.Override == "" && s.SupersededBy == "" {
		if confidence := detailOf[vote.Detail](s.Decision).Confidence; confidence > 0 {
			page.Confidence = percent(confidence)
		}
	}
	return page
}

// voteLabels returns the labels in a vote's params and verdicts, or nil for a vote on scores.
func voteLabels(s *aggregate.Status) []string {
	all, pass := StatedLabels(s.Settings)
	labels := slices.Concat(all, pass)
	if scorer, ok := s.Rules.(aggregate.Scorer); ok {
		for _, verdict := range s.Verdicts {
			if label, _ := scorer.Vote(verdict, ""); label != "" {
				labels = append(labels, label)
			}
		}
	}
	labels = lists.Map(labels, events.Fold)
	slices.Sort(labels)
	return slices.Compact(labels)
}

// StatedLabels returns the labels that a vote's params list, and those that pass.
func StatedLabels(settings events.Settings) (all, pass []string) {
	var params struct {
		Labels []string `json:"labels"`
		Pass   []string `json:"pass"`
	}
	_ = aggregate.ReadFields("params", settings.Params, &params) // already validated when the review opened
	return params.Labels, params.Pass
}

func voteBrief(d *events.Decision, detail vote.Detail) []doc.Block {
	var share fact
	if detail.Confidence > 0 {
		share = fact{"Confidence", percent(detail.Confidence)}
	} else if detail.Share > 0 {
		share = fact{"Winning share", fmt.Sprintf("%.0f%%", 100*detail.Share)}
	}
	figures := facts(d, votesFact(d), share, scoreFact("Score", detail.Score, ""), fact{"Asked", staging(d, detail.Stage, detail.Asked)})
	return slices.Concat([]doc.Block{figures}, topFindings(d), []doc.Block{topJudges(d, voteStyles(d))})
}

func voteBody(d *events.Decision, detail vote.Detail) []doc.Block {
	rows := make([][]doc.Line, len(detail.Labels))
	for i, l := range detail.Labels {
		name := doc.Text(l.Label)
		if l.Label == detail.Label {
			name = name.Bold()
		}
		rows[i] = []doc.Line{name, doc.Text(figure(l.Weight)), doc.Text(percent(l.Share)), doc.Text(strings.Join(l.Judges, ", "))}
	}
	judges := explainedVerdicts(d, voteStyles(d))
	if len(rows) == 0 {
		judges = verdicts(d, voteStyles(d))
	}
	var note doc.Line
	if detail.Confidence > 0 {
		note = doc.Text("The shares choose the winner. The confidence is how often such a lead was right on labelled items.").In(doc.Muted)
	}
	return append([]doc.Block{doc.Table([]string{"Label", "Weight", "Share", "Judges"}, rows), doc.Paragraph(note), judges}, pointSections(d)...)
}

// voteResult names the gate, since "decided" alone does not say whether the work may go ahead.
func voteResult(d *events.Decision, detail vote.Detail) string {
	gate := "gate: " + string(d.Gate)
	switch {
	case detail.Score != nil:
		return string(detail.Method) + " " + figure(*detail.Score) + " · " + gate
	case detail.Confidence > 0:
		return detail.Label + " (confidence " + percent(detail.Confidence) + ") · " + gate
	case detail.Label != "" && slices.Contains(detail.Asked, aggregate.PersonSeat):
		return detail.Label + " (by a person) · " + gate
	case detail.Label != "":
		return detail.Label + " (" + percent(detail.Share) + ") · " + gate
	}
	return gate
}

func percent(share float64) string { return figure(math.Round(share*1000)/10) + "%" }

// votePolicy is a shared instance, because it caches the params that it parsed last.
var votePolicy = vote.New()

// voteStyles returns how a vote's verdicts look. If the params have a pass list, it says which verdicts are good.
func voteStyles(d *events.Decision) styler {
	if _, pass := StatedLabels(d.Settings); len(pass) == 0 {
		return verdictStyle
	}
	rules, err := votePolicy.Open(aggregate.Brief{Settings: d.Settings})
	reader, ok := rules.(aggregate.StanceReader)
	if err != nil || !ok {
		return verdictStyle
	}
	return func(verdict string) style {
		if reader.Stance(&events.Verdict{Verdict: verdict}).Approves() {
			return good
		}
		return bad
	}
}
