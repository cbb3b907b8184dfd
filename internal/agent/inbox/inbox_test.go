package inbox

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/inbox/inboxtest"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

func pending(t testing.TB, in Inbox, f Filter) (waiting []Waiting, gist string) {
	t.Helper()
	waiting, err := in.Pending(t.Context(), f)
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range waiting {
		gist += fmt.Sprintf("; %s/%s %s", w.Pipeline, w.Review, w.Role)
		for _, item := range w.Items {
			gist += " " + item.Item.ID
		}
	}
	return waiting, strings.TrimPrefix(gist, "; ")
}

func TestPendingAcrossPipelines(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	in := Inbox{Client: service.Client, Reader: service.Reader}
	inboxtest.Triage(t, service.Client, "api", `"phase":"finished"`, 1, 1, 1, 1, 1)
	inboxtest.Triage(t, service.Client, "web", "finished", 0)
	inboxtest.Triage(t, service.Client, "web", "b", 2, 1)
	inboxtest.Triage(t, service.Client, "docs", "c", 3)
	first := `api/"phase":"finished" user S1 S2 S3 S4`
	for _, c := range []struct {
		filter Filter
		want   string
	}{
		{Filter{}, first + "; web/b owner S1; docs/c implementer S1"},
		{Filter{Roles: HumanRoles()}, first + "; web/b owner S1"},
		{Filter{Pipeline: "web"}, "web/b owner S1"},
		{Filter{Review: "c"}, "docs/c implementer S1"},
		{Filter{Limit: 1}, first},
		{Filter{Pipeline: "none"}, ""},
	} {
		if _, got := pending(t, in, c.filter); got != c.want {
			t.Errorf("%+v gives %q, want %q", c.filter, got, c.want)
		}
	}
}

func TestAnsweringAnItemAtATime(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	in := Inbox{service.Client, service.Reader, People{
		{Name: "maintainer"}, {Name: "po", Roles: []string{"Owner"}}, {Name: "designer", Pipelines: []string{"web"}},
	}}
	inboxtest.Triage(t, service.Client, "api", "r", 1, 1)
	waiting, _ := pending(t, in, Filter{})
	answer := func(by, choice string) error {
		return in.Answer(t.Context(), aggregate.Key{Pipeline: "api", Review: "r"}, events.RoleUser,
			events.Answer{Request: waiting[0].Request.Request, By: by, Items: map[string]events.Choice{"S1": {Choice: choice}}})
	}
	for _, by := range []string{"", "stranger", "po", "designer"} {
		if err := answer(by, "skip"); !errors.Is(err, ErrNotListed) {
			t.Errorf("%q got %v", by, err)
		}
	}
	if err := answer("Maintainer", "apply"); err != nil {
		t.Fatal(err)
	}
	if refusal, ok := errors.AsType[*events.Refusal](answer("maintainer", "skip")); !ok || refusal.Code != events.Late {
		t.Errorf("a second answer got %v", refusal)
	}
	if _, got := pending(t, in, Filter{}); got != "api/r user S2" {
		t.Errorf("got %q", got)
	}
}

func TestAConversationSendsEachChoiceAndNothingElse(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	in := Inbox{service.Client, service.Reader, People{{Name: "maintainer"}}}
	inboxtest.Triage(t, service.Client, "api", "r", 1, 1, 1, 1, 1)
	converse := func(by, typed string) (int, error) {
		return in.Converse(t.Context(), Filter{}, by, &Terminal{In: strings.NewReader(typed), Out: io.Discard}, func(err error) { t.Error(err) })
	}
	if n, err := converse("stranger", "apply\n"); n != 0 || !errors.Is(err, ErrNotListed) {
		t.Errorf("a stranger answered %d, %v", n, err)
	}
	// A blank line and an unknown word are asked again, and the end of the input quits.
	if n, err := converse("maintainer", "\nyes\nskip\nlater\nd: not now\n"); n != 2 || !errors.Is(err, ErrQuit) {
		t.Errorf("answered %d, %v", n, err)
	}
	if _, got := pending(t, in, Filter{}); got != "api/r user S2 S4" {
		t.Errorf("got %q", got)
	}
	// The fifth item is in a request of its own, which follows the last answer to the first.
	if n, err := converse("maintainer", "skip\nskip\nskip\n"); n != 3 || err != nil {
		t.Errorf("answered %d, %v", n, err)
	}
}

func TestWhoeverComesSecondIsToldWhatHappened(t *testing.T) {
	service := inprocesstest.Start(t, nil)
	in := Inbox{Client: service.Client, Reader: service.Reader}
	inboxtest.Triage(t, service.Client, "api", "r", 1, 1, 1)
	if _, _, err := in.Give(t.Context(), Filter{}, "first", map[string]events.Choice{"S1": {Choice: "skip"}}); err != nil {
		t.Fatal(err)
	}
	w, results, err := in.Give(t.Context(), Filter{}, "second", map[string]events.Choice{"S1": {Choice: "apply"}, "S2": {Choice: "defer"}})
	want := []Result{
		{Item: "S1", By: "first", Choice: "skip", Text: "first chose skip for S1. Your apply did not count."},
		{Item: "S2", By: "second", Choice: "defer", Counted: true, Text: "Your defer for S2 counted."},
	}
	if err != nil || !slices.Equal(results, want) {
		t.Errorf("got %+v, %v", results, err)
	}

	if err := service.Client.Cancel(t.Context(), "api", "r", ""); err != nil {
		t.Fatal(err)
	}
	err = in.Answer(t.Context(), w.key(), w.Role, events.Answer{Request: w.Request.Request, Items: map[string]events.Choice{"S3": {Choice: "apply"}}})
	if !IsLate(err) || !strings.Contains(err.Error(), "The review was cancelled, so S3 is deferred.") {
		t.Errorf("after the cancellation, got %v", err)
	}
}

var history = flag.Int("history", 20_000, "finished reviews behind BenchmarkPending")

// BenchmarkPending lists one request that is older than the whole history.
func BenchmarkPending(b *testing.B) {
	service := inprocesstest.Start(b, map[string]aggregate.Pipeline{"busy": {Settings: events.Settings{Policy: "vote", Size: 1}}})
	inboxtest.Triage(b, service.Client, "busy", "old", 1)
	for i := range *history {
		review := fmt.Sprint(i)
		event, _ := events.New("bench", review, review, &events.Verdict{Verdict: "yes"})
		body, _ := event.MarshalJSON()
		err := service.Conn.Publish(events.Namespace("").In("busy", "judge-1"), body)
		if err == nil && (i%5000 == 4999 || i == *history-1) {
			_, err = service.Client.Wait(b.Context(), "busy", review)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	for b.Loop() {
		if _, got := pending(b, Inbox{Reader: service.Reader}, Filter{}); got != "busy/old user S1" {
			b.Fatal(got)
		}
	}
}
