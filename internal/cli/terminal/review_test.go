package terminal_test

import (
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/terminal"
	doc "github.com/gavel/gavel/internal/report/document"
)

// review runs one review through the real core.
type review struct {
	*aggregate.Script
	t *testing.T
}

func open(t *testing.T, opened events.Opened) review {
	r := review{aggregate.New(builtin.Policies()...).Script(aggregate.Key{Pipeline: "ci", Review: "pr-1"}, aggregate.Pipeline{}, start), t}
	opened.Title = "Add search"
	opened.Timeout = events.Duration(time.Hour)
	r.send(events.SenderPipeline, &opened)
	return r
}

func (r review) send(sender string, data events.Data) {
	r.t.Helper()
	if _, err := r.Send(sender, data); err != nil {
		r.t.Fatal(err)
	}
}

func (r review) page() doc.Document { return terminal.Review(r.Review().Status(), start) }

func (r review) row() doc.Document {
	return terminal.List([]aggregate.Summary{r.Review().Summary()}, start)
}

func TestAnOpenReviewSaysWhoIsAwaitedAndWhatWasRefused(t *testing.T) {
	r := open(t, events.Opened{Settings: events.Settings{Judges: []string{"ann", "bo", "cy"}}})
	r.send("ann", &events.Verdict{Verdict: "approve", Reasoning: "Fine.\x1b[2J\nReally."})
	if _, err := r.Send("bo", &events.Verdict{Verdict: "purple"}); err == nil {
		t.Fatal("the verdict was accepted")
	}
	shows(t, r.page(), "Add search", "Open: 1 of 3 seats heard · due in 1h", "Awaited: bo, cy", "ann counted approve Fine. Really.", "cy awaited",
		"History", "opened", "verdict ann accepted", "verdict bo refused", "purple")
	shows(t, r.row(), "pr-1 ci panel open, due in 1h 1/3")
}

func TestFreeSeatsAreAwaitedToo(t *testing.T) {
	r := open(t, events.Opened{Settings: events.Settings{Size: 3}})
	r.send("ann", &events.Verdict{Verdict: "approve"})
	shows(t, r.page(), "Awaited: any 2 more")
}

func TestAnOverrideComesBeforeTheReport(t *testing.T) {
	r := open(t, events.Opened{Settings: events.Settings{Size: 1}})
	r.send("ann", &events.Verdict{Verdict: "reject", Findings: []events.Finding{{Title: "The query is not escaped"}}})
	decision := r.Review().Status().Decision
	if page := shows(t, r.page(), "REJECTED", "Findings by id", decision.Findings[0].ID); strings.Contains(page, "Overridden") {
		t.Errorf("got %s", page)
	}
	r.send("authority.dee", &events.Override{Gate: events.GatePass, By: "dee", Reason: "It is a prototype."})
	r.send("authority.dee", &events.Dismissal{Finding: decision.Findings[0], By: "dee", Reason: "It is a constant."})
	shows(t, r.page(), "Overridden to PASS by dee", "It is a prototype.", "REJECTED", "Dismissed for later attempts", "dee It is a constant.")
	shows(t, r.row(), "rejected, overridden to pass")
	shows(t, doc.New(nil, doc.Paragraph(terminal.Event(decision))), "FAIL ci/pr-1 · rejected")
	shows(t, terminal.Decisions([]*events.Decision{decision}, time.Second), "1 decision in 1s", "ci panel fail rejected")
}

func TestAReviewThatWaitsForAnAnswerSaysHowToGiveIt(t *testing.T) {
	r := open(t, events.Opened{Settings: events.Settings{Policy: "triage", Size: 1}, Items: []events.Item{{ID: "S1"}}})
	r.send("ann", &events.Verdict{Items: map[string]events.ItemVerdict{"S1": {Verdict: "yes"}}})
	shows(t, r.page(), "Waiting for the implementer on S1", "gavel inbox")
	shows(t, r.row(), "waiting for the implementer")
	shows(t, doc.New(nil, doc.Paragraph(terminal.Event(r.Review().Status().Request))), "ASKS ci/pr-1 · the implementer, on 1 item")
}
