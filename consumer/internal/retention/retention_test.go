package retention

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

func keptFor(period time.Duration) aggregate.Pipeline {
	return aggregate.Pipeline{Retention: events.Duration(period)}
}

func TestAPipelinesOwnPeriodComesFirstAndZeroIsForEver(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	pipelines := map[string]aggregate.Pipeline{"short": keptFor(time.Hour), "long": keptFor(9 * time.Hour), "plain": {}}
	for _, c := range []struct {
		fallback, age time.Duration
		expired       string
	}{
		{0, time.Hour, ""},
		{0, 99 * time.Hour, "short long"},
		{3 * time.Hour, 2 * time.Hour, "short"},
		{3 * time.Hour, 4 * time.Hour, "short plain unknown"},
		{time.Minute, 2 * time.Minute, "plain unknown"},
	} {
		s := sweep{kept: periods{c.fallback, pipelines}, now: now}
		s.cutoff = now.Add(-s.kept.shortest())
		expired := lists.Filter([]string{"short", "long", "plain", "unknown"}, func(name string) bool { return s.expired(name, now.Add(-c.age)) })
		if got := strings.Join(expired, " "); got != c.expired {
			t.Errorf("with %v for the service, after %v: %q have expired, want %q", c.fallback, c.age, got, c.expired)
		}
	}
	if new(Sweeper).On(map[string]aggregate.Pipeline{"plain": {}}) {
		t.Error("retention is on, though nothing sets it")
	}
}

func entry(sequence uint64, review, batch string) *aggregate.Input {
	event, _ := events.New("test", "id", review, &events.Verdict{Verdict: "yes", Batch: batch})
	return aggregate.Read(aggregate.Entry{Sequence: sequence, Subject: "gavel.log.0.p.ann", Body: event.AppendJSON(nil)})
}

// staying returns the log entries of the groups that may not go.
func staying(s *sweep) []uint64 {
	return slices.Sorted(slices.Values(lists.FlatMap(lists.Filter(s.all, (*group).stays), func(g *group) []uint64 { return g.Log })))
}

func TestANewEventKeepsAllThatIsLinkedToItsReview(t *testing.T) {
	s := &sweep{groups: map[Member]*group{}}
	// The review named like the batch is not linked to it. The last entry joins two groups.
	for _, in := range []*aggregate.Input{entry(1, "a", ""), entry(2, "b", "night"), entry(3, "night", ""), entry(4, "c", ""), entry(5, "a", "night")} {
		s.add(in)
	}
	if got := staying(s); got != nil {
		t.Fatalf("%v stay for no reason", got)
	}
	loop := Sweeper{watched: s.groups}
	if err := loop.Guard(t.Context(), []*aggregate.Input{entry(6, "b", "")}); err != nil {
		t.Fatal(err)
	}
	if got := staying(s); !slices.Equal(got, []uint64{1, 2, 5}) {
		t.Errorf("%v stay", got)
	}
}

func TestAnEventWaitsUntilTheRemovalOfItsReviewIsDone(t *testing.T) {
	s := &sweep{groups: map[Member]*group{}}
	s.add(entry(1, "a", ""))
	s.all[0].gone = make(chan struct{})
	loop := Sweeper{watched: s.groups}
	inputs := []*aggregate.Input{entry(2, "a", "")}
	ended, end := context.WithCancel(t.Context())
	end()
	if err := loop.Guard(ended, inputs); !errors.Is(err, context.Canceled) {
		t.Errorf("during the removal: got %v", err)
	}
	close(s.all[0].gone)
	if err := loop.Guard(t.Context(), inputs); err != nil {
		t.Errorf("after the removal: got %v", err)
	}
}
