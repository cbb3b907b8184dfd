package consumer_test

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
)

func TestOneDecisionThroughResendsAndACrashBeyondTheDuplicateWindow(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, time.Hour))
	const window = 100 * time.Millisecond
	r.edit(r.ns.DecisionStream(), func(c *jetstream.StreamConfig) { c.Duplicates = window })
	w := r.start()
	last := r.vote("r", "j0", "j0", "j1", "j1")
	r.expect("r", events.TriggerAll, 2)
	w.kill()
	r.ok(r.stream(r.bucket()).Purge(r.ctx)) // as if it had died before its first commit
	r.outlast(last, 3*window)
	r.start()
	if got := r.send("r", "j1", "vote", "yes"); got != "duplicate" {
		t.Errorf("a resend after the decision is %s", got)
	}
	r.decidedOnce(1)
}

func TestEveryStoredEventIsAccountedFor(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, time.Hour))
	r.start()
	for _, event := range []struct{ judge, id, word, want string }{
		{"j0", "1", "no", "accepted"},
		{"j0", "2", "yes", "accepted"},
		{"j0", "1", "no", "duplicate"},
		{"j0", "1", "maybe", "invalid"},
		{"stranger", "1", "no", "unknown_judge"},
		{"j1", "1", "yes", "accepted"}, // j0's use of the id does not silence j1
		{"j1", "2", "no", "late"},
	} {
		if got := r.send("r", event.judge, event.id, event.word); got != event.want {
			t.Errorf("%+v is %s", event, got)
		}
	}
	r.settle()
	var effects []string
	for _, moment := range r.show("r").History {
		effects = append(effects, string(moment.Effect))
	}
	if got, want := strings.Join(effects, " "), "replaced accepted duplicate refused refused accepted refused"; got != want {
		t.Errorf("the history is %q, want %q", got, want)
	}
	if d := r.expect("r", events.TriggerAll, 2); d.Tally["yes"] != 2 || len(d.Evidence) != 3 {
		t.Errorf("the tally is %v, and the evidence %v", d.Tally, d.Evidence)
	}
	if refusals := r.entries(r.ns.NoticeStream()); len(refusals) != 3 {
		t.Errorf("%d refusals are stored, want 3", len(refusals))
	}
}

func TestEveryReviewEndsAlsoWhenItsRequestsGoUnanswered(t *testing.T) {
	r := newRig(t)
	opened := &events.Opened{Items: []events.Item{{ID: "a"}}, Settings: seats(1, time.Hour)}
	opened.Policy, opened.Params = "triage", []byte(`{"request_timeout":"200ms"}`)
	r.put("r", events.SenderPipeline, "open", opened)
	r.put("r", "j0", "vote", &events.Verdict{Items: map[string]events.ItemVerdict{"a": {Verdict: "yes", Reasoning: "Sound."}}})
	w := r.start()
	r.expect("r", events.TriggerAll, 1)
	w.kill()
	r.start()
	if closed := natstest.Must(r.WaitClosed(r.ctx, pipe, "r"))(t); closed.Items[0].Status != "deferred" {
		t.Errorf("the item is %s", closed.Items[0].Status)
	}
}

func TestTheStoredTimeDecidesAndNotTheWorkersOrTheEvents(t *testing.T) {
	r := newRig(t)
	const timeout = 2 * time.Second
	opened := r.open("r", seats(3, timeout))
	timely := natstest.Must(events.New("test", "1", "r", &events.Verdict{Verdict: "yes"}))(t)
	timely.Time = time.Now().Add(24 * time.Hour)
	natstest.Must(r.Publish(r.ctx, pipe, "j0", timely))(t)
	r.outlast(opened, timeout)
	tardy := timely
	tardy.Time = time.Now().Add(-24 * time.Hour)
	natstest.Must(r.Publish(r.ctx, pipe, "j1", tardy))(t)
	r.start()
	if d := r.expect("r", events.TriggerTimeout, 1); d.Judges[0].Status != events.Counted {
		t.Errorf("the judges are %+v", d.Judges)
	}
}

func TestSettingsApplyFromTheirPlaceInTheLog(t *testing.T) {
	r := newRig(t)
	r.configure(seats(2, time.Hour))
	r.ok(r.start().stop())
	r.vote("before", "j0", "j1")
	r.configure(seats(1, time.Hour))
	r.start()
	r.vote("after", "j0")
	r.expect("before", events.TriggerAll, 2)
	r.expect("after", events.TriggerAll, 1)

	entries := len(r.entries(r.ns.LogStream()))
	r.launch()
	if now := len(r.entries(r.ns.LogStream())); now != entries {
		t.Errorf("a worker with the same settings added %d entries to the log", now-entries)
	}
}

func TestTheLogAloneGivesTheStoredDecisions(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, 300*time.Millisecond))
	w := r.start()
	const reviews = 30
	for i := range reviews {
		if i == reviews/2 {
			w.kill()
			r.launch()
		}
		r.vote(fmt.Sprint("r", i), []string{"j0", "j1", "j2"}[:1+i%3]...)
	}
	r.decidedOnce(reviews)
	r.checkReplay()
}

// checkReplay runs the log through a core with no configuration. All must be in the one pipeline's partition.
func (r *rig) checkReplay() {
	r.t.Helper()
	replayed, stored := map[string]string{}, map[string]string{}
	ledger := engine.Ledger()
	for _, entry := range r.entries(r.ns.LogStream()) {
		if strings.HasSuffix(entry.Subject, ".settings") && !bytes.Contains(entry.Body, []byte(`"pipelines"`)) && ledger.RulebookSequence() != 0 {
			continue // another partition's
		}
		for _, output := range natstest.Must(ledger.Apply(aggregate.Read(aggregate.Entry(entry))))(r.t).Outputs {
			if _, ok := output.Data.(*events.Decision); ok {
				replayed[output.Subject(r.ns)] = string(natstest.Must(natstest.Must(output.Event())(r.t).MarshalJSON())(r.t))
			}
		}
	}
	for _, entry := range r.entries(r.ns.DecisionStream()) {
		stored[entry.Subject] = string(entry.Body)
	}
	if len(stored) == 0 || !reflect.DeepEqual(replayed, stored) {
		r.t.Errorf("replay gives\n%v\nbut the stream has\n%v", replayed, stored)
	}
}

func TestAFailedJudgeIsNoVoteAndTheDecisionSaysSoFirst(t *testing.T) {
	r := newRig(t)
	r.configure(seats(3, time.Hour))
	r.start()
	r.vote("r", "j0", "j1")
	r.send("r", "j2", "1", events.VerdictFailed)
	d := r.expect("r", events.TriggerAll, 2)
	first, _, _ := strings.Cut(d.Reason, ". ")
	if !d.Degraded || !strings.Contains(first, "j2") || !slices.ContainsFunc(d.Judges, func(j events.Judge) bool { return j.Status == events.Failed }) {
		t.Errorf("degraded is %t, the reason %q, and the judges %+v", d.Degraded, d.Reason, d.Judges)
	}
}
