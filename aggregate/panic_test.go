package aggregate_test

import (
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// panicky is a policy that passes every review, unless it panics in the method that it names.
type panicky string

func (p panicky) panicIn(method string) {
	if string(p) == method {
		panic("a bug in " + method)
	}
}

func (panicky) Describe() aggregate.Description {
	return aggregate.Description{Name: "panicky", Version: 1, Size: 1}
}

func (p panicky) Open(aggregate.Brief) (aggregate.Rules, error) {
	p.panicIn("Open")
	return p, nil
}

func (p panicky) Check(*events.Verdict) (string, error) {
	p.panicIn("Check")
	return "", nil
}

func (p panicky) Consult(aggregate.Hearing) aggregate.Consultation {
	p.panicIn("Consult")
	return nil
}

func (p panicky) Decide(aggregate.Hearing) aggregate.Ruling {
	p.panicIn("Decide")
	return aggregate.Ruling{Outcome: "fine", Gate: events.GatePass, Detail: p}
}

func (p panicky) MarshalJSON() ([]byte, error) {
	p.panicIn("MarshalJSON")
	if p == "no JSON" {
		return []byte("{"), nil
	}
	return []byte("{}"), nil
}

func TestAPolicyThatFailsEndsItsReviewWithoutAPass(t *testing.T) {
	key := aggregate.Key{Pipeline: "p", Review: "r"}
	opened := eventEntry("pipeline", "opened", "1", "r", `{"policy":"panicky"}`)
	verdict := eventEntry("x", "verdict", "2", "r", `{"verdict":"yes"}`)
	for _, c := range []struct {
		policy panicky
		last   aggregate.Entry
		effect events.Effect
	}{
		{"Check", verdict, events.Refused},
		{"Consult", verdict, events.Accepted},
		{"Decide", verdict, events.Accepted},
		{"Decide", eventEntry("pipeline", "cancelled", "2", "r", `{}`), events.Accepted},
		{"MarshalJSON", verdict, events.Accepted},
		{"no JSON", verdict, events.Accepted},
	} {
		log := numbered(opened, c.last)
		ledger := aggregate.New(c.policy).Ledger()
		must(ledger.Apply(log[0]))
		result := must(ledger.Apply(log[1]))
		d, decided := result.Outputs[0].Data.(*events.Decision)
		if !decided || d.Gate != events.GateNone || !strings.Contains(d.Reason, "The policy failed") || result.Receipt.Effect != c.effect {
			t.Fatalf("%s: the event is %s, and gave %+v", c.policy, result.Receipt.Effect, result.Outputs[0].Data)
		}
		// The event that met the failure must be in the record, even if it was refused. Otherwise a restart would reopen the review.
		if review := ledger.Review(key); review.Phase() != aggregate.Finished || len(review.Sequences()) != 2 || len(result.Changed) != 1 {
			t.Errorf("%s: the review is %s, with the record %v", c.policy, review.Phase(), review.Sequences())
		}
	}
}

func TestAPolicyThatPanicsAsItOpensRefusesTheEvent(t *testing.T) {
	script := aggregate.New(panicky("Open")).Script(aggregate.Key{Pipeline: "p", Review: "r"}, aggregate.Pipeline{}, epoch)
	_, err := script.Send(events.SenderPipeline, &events.Opened{Settings: events.Settings{Policy: "panicky"}})
	if err == nil || !strings.Contains(err.Error(), "a bug in Open") || script.Review() != nil {
		t.Errorf("got %v, and the review %v", err, script.Review())
	}
}
