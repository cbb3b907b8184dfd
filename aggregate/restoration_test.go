package aggregate_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gavel/gavel/aggregate"
)

// drawChain mixes attempts that supersede one another into a log, which by itself has few long chains.
func drawChain(t *rapid.T) []aggregate.Entry {
	log := drawLog(t)
	attempts := []string{"", "a", "b", "c", "d", "e"}
	for i := 1; i < len(attempts); i++ {
		at := (i - 1) * len(log) / len(attempts)
		data := fmt.Sprintf(`{"supersedes":%q,"revision":%q}`, attempts[i-1], pick(t, "1", "1", "2"))
		entry := eventEntry("pipeline", "opened", "chain", attempts[i], data)
		entry.Sequence = log[at].Sequence
		entry.Time = log[at].Time
		log[at] = entry
	}
	return log
}

func TestReviewsRestoredTogetherAreAsOnePassLeftThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.OneOf(rapid.Custom(drawLog), rapid.Custom(drawChain)).Draw(t, "log")
		// A reader fetches each record at another moment, so each is taken at a place of its own.
		takenAt := map[aggregate.Key]int{}
		for _, review := range []string{"a", "b", "c", "d", "e"} {
			takenAt[aggregate.Key{Pipeline: "p", Review: review}] = min(rapid.IntRange(0, 2*len(log)).Draw(t, "taken"), len(log)-1)
		}
		d := newDriver()
		restoration := engine.Restoration()
		want := map[aggregate.Key]string{}
		for i, entry := range log {
			d.apply(entry)
			for key, at := range takenAt {
				if review := d.ledger.Review(key); review != nil && at == i {
					restoration.Add(key, slices.Values(review.Sequences()))
					want[key] = snapshot(review)
				}
			}
		}
		for _, sequence := range restoration.Sequences() {
			for _, review := range must(restoration.Apply(d.log[sequence])) {
				if got := snapshot(review); got != want[review.Key()] {
					t.Fatalf("got  %s\nwant %s", got, want[review.Key()])
				}
				delete(want, review.Key())
			}
		}
		if len(want) > 0 {
			t.Fatalf("not restored: %v", want)
		}
	})
}

func snapshot(review *aggregate.Review) string {
	return fmt.Sprint(string(must(json.Marshal(review.Status()))), review.Sequences(), review.Size(), review.LogBytes())
}

func TestARecordThatNamesAStrangeEntryIsAnError(t *testing.T) {
	var inputs []*aggregate.Input
	for i, entry := range []aggregate.Entry{
		eventEntry("pipeline", "label", "0", "a", `{"label":"approve"}`),
		eventEntry("pipeline", "opened", "1", "a", `{"size":2}`),
		eventEntry("x", "verdict", "2", "b", `{"verdict":"approve"}`),
	} {
		entry.Sequence = uint64(i + 1)
		entry.Time = epoch.Add(time.Duration(i))
		inputs = append(inputs, aggregate.Read(entry))
	}
	key := aggregate.Key{Pipeline: "p", Review: "a"}
	for i, record := range [][]*aggregate.Input{inputs[:1], inputs[:2], inputs[1:]} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			ledger := engine.Ledger()
			if _, err := ledger.RestoreRecord(key, record); !errors.Is(err, aggregate.ErrBadRecord) || ledger.Review(key) != nil {
				t.Errorf("the error is %v, and the review %v", err, ledger.Review(key))
			}
		})
	}
}
