package slack

import (
	"fmt"
	"strconv"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/report"
)

func overrideView(o *events.Overridden) view {
	kind := "overridden to " + string(o.Gate)
	return view{icon: "⚖️", kind: kind, title: o.Title, summary: kind + " by " + o.By, body: func(p *post) {
		p.section("", o.Reason)
		p.facts(fact{"By", o.By}, fact{"Gate", string(o.DecidedGate) + " → " + string(o.Gate)}, fact{"The decision, which stands", report.Phrase(o.Outcome)})
	}}
}

func dismissalView(d *events.Dismissed) view {
	kind := "finding dismissed"
	if d.Undo {
		kind = "finding restored"
	}
	return view{icon: "🔕", kind: kind, title: d.Title, summary: kind + " by " + d.By, routine: true, body: func(p *post) {
		p.section("", d.Finding.Title)
		p.facts(fact{"By", d.By}, fact{"Why", d.Reason})
	}}
}

// batchView sums up a batch, whose decisions are not posted one by one.
func batchView(b *events.Batch) view {
	total := max(b.Reviews, b.Expected)
	passed := b.Gates[events.GatePass]
	summary := fmt.Sprintf("%d of %s passed", passed, wording.Count(total, "review"))
	v := view{icon: "📦", kind: "batch ended", title: b.Title, summary: summary, routine: passed == total && b.Degraded == 0}
	v.body = func(p *post) {
		if b.Trigger == events.TriggerTimeout {
			summary += ". The deadline ended the batch"
		}
		p.section("", summary+".")
		p.facts(fact{"Failed", strconv.Itoa(b.Gates[events.GateFail])}, fact{"No decision", strconv.Itoa(total - passed - b.Gates[events.GateFail])},
			fact{"Outcomes", report.Counts(b.Outcomes)}, fact{"Degraded", strconv.Itoa(b.Degraded)})
		var missing []string
		for _, judge := range b.Judges {
			if judge.Missing > 0 {
				missing = append(missing, judge.Judge+": no vote in "+wording.Count(judge.Missing, "review"))
			}
		}
		p.list("Missing judges", manyLines, missing)
	}
	return v
}
