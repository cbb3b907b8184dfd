package client_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

func TestUpdatesPutAnAmendmentAfterItsDecisionAndResumeAnywhere(t *testing.T) {
	c, ctx := inprocesstest.Start(t, oneSeat).Client, t.Context()
	stop := func(pipeline, review string) {
		check(c.Submit(ctx, pipeline, review, vote("approve")))
		check(c.Override(ctx, pipeline, review, events.Override{Gate: events.GateFail, By: "alice", Reason: "Freeze"}))
	}
	stop("p", "1")
	stop("q", "elsewhere")
	middle := must(c.Now(ctx, "p"))
	stop("p", "2")
	check(c.Dismiss(ctx, "p", "2", events.Dismissal{Finding: events.Point{Title: "Slow"}, By: "alice", Reason: "Known"}))
	check(c.Open(ctx, "p", "3", events.Opened{Supersedes: "2"}))

	take := func(after client.Cursor, n int) (names []string, last client.Cursor) {
		for update, err := range c.Updates(ctx, "p", after) {
			check(err)
			names = append(names, fmt.Sprintf("%T %s", update.Data, update.Event.Subject))
			if len(names) == n {
				return names, must(client.ParseCursor(update.Cursor.String()))
			}
		}
		return names, last
	}
	want := []string{"*events.Decision 1", "*events.Decision 2", "*events.Overridden 1", "*events.Overridden 2", "*events.Dismissed 2", "*events.Superseded 2"}
	for cut := 1; cut < len(want); cut++ {
		before, cursor := take(client.Cursor{}, cut)
		after, _ := take(cursor, len(want)-cut)
		if got := slices.Concat(before, after); !slices.Equal(got, want) {
			t.Errorf("resumed after %d, got %q", cut, got)
		}
	}
	if got, _ := take(middle, 2); !slices.Equal(got, []string{want[1], want[3]}) {
		t.Errorf("from the middle, got %q", got)
	}
}

func FuzzParseCursor(f *testing.F) {
	for _, seed := range []string{"0", "12", "12-7", "", "-", "1-", "-1", "1-2-3", "18446744073709551615"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := client.ParseCursor(text)
		if err != nil {
			return
		}
		if again := must(client.ParseCursor(cursor.String())); again != cursor || max(cursor.Decision, cursor.Amendment)+1 == client.FromNow {
			t.Errorf("%q gives %v, and then %v", text, cursor, again)
		}
	})
}
