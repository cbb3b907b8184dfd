package aggregate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

var bigKey = aggregate.Key{Pipeline: "p", Review: "big"}

// then applies an entry at the next sequence.
func (d *driver) then(entry aggregate.Entry) aggregate.Result {
	entry.Sequence = d.position + 1
	entry.Time = epoch
	return d.apply(entry)
}

func (d *driver) vote(judge int, data string) events.Receipt {
	return d.then(eventEntry(fmt.Sprint("j", judge), "verdict", fmt.Sprint(d.position), bigKey.Review, data)).Receipt
}

var longVerdict = `{"verdict":"approve","reasoning":"` + strings.Repeat("x", 500<<10) + `"}`

func TestAReviewPastItsLimitEndsWithoutAResult(t *testing.T) {
	const pipeline = `{"settings":{"size":30,"quorum":1}}`
	fillers := `{"verdict":"approve","findings":[` + strings.Repeat(`"None.",`, 999) + `"None."]}`
	for _, c := range []struct {
		name, verdict string
		fit           int
	}{{"bytes", longVerdict, 16}, {"findings", fillers, 20}} {
		t.Run(c.name, func(t *testing.T) {
			d := newDriver()
			d.then(rulebookEntry(pipeline))
			for judge := range c.fit {
				if receipt := d.vote(judge, c.verdict); receipt.Effect != events.Accepted {
					t.Fatalf("verdict %d: %+v", judge, receipt.Refusal)
				}
			}
			if receipt := d.vote(0, c.verdict); receipt.Effect != events.Accepted {
				t.Fatalf("a replacement at the limit: %+v", receipt.Refusal)
			}
			if receipt := d.vote(c.fit, c.verdict); receipt.Refusal == nil || receipt.Refusal.Code != events.TooLarge {
				t.Fatalf("a verdict past the limit: %+v", receipt)
			}
			review := d.ledger.Review(bigKey)
			if s := review.Summary(); s.Phase != aggregate.Finished || s.Outcome != events.OutcomeNoDecision || s.Gate != events.GateNone {
				t.Fatalf("the review is %+v", s)
			}
			restored := must(engine.Ledger().RestoreRecord(bigKey, d.inputs(d.records[bigKey], d.position)))
			if snapshot(restored) != snapshot(review) {
				t.Error("the restored review differs")
			}

			released := newDriver()
			released.then(releasedRulebookEntry(pipeline))
			for judge := range c.fit + 1 {
				if receipt := released.vote(judge, c.verdict); receipt.Effect != events.Accepted {
					t.Fatalf("under the released rules, verdict %d: %+v", judge, receipt.Refusal)
				}
			}
		})
	}
}

func TestReplacedVerdictsAddLittleToAReviewsSize(t *testing.T) {
	d := newDriver()
	d.then(rulebookEntry(`{"settings":{"size":2}}`))
	for range 20 {
		d.vote(0, longVerdict)
	}
	review := d.ledger.Review(bigKey)
	if review.Phase() != aggregate.Open || review.Size() > len(longVerdict)*11/10 || review.LogBytes() < 20*len(longVerdict) {
		t.Errorf("the review is %s, with the size %d and %d bytes in the log", review.Phase(), review.Size(), review.LogBytes())
	}
}
