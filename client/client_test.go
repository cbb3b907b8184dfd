package client_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/workflow/inprocess"
	"github.com/gavel/gavel/internal/workflow/inprocess/inprocesstest"
)

var oneSeat = map[string]aggregate.Pipeline{"p": {Settings: events.Settings{Size: 1}}, "q": {Settings: events.Settings{Size: 1}}}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func vote(word string) events.Verdict { return events.Verdict{Judge: "gpt-4.1", Verdict: word} }

func TestSendTellsWhatBecameOfAnEvent(t *testing.T) {
	c, verdict := inprocesstest.Start(t, oneSeat).Client, vote("approve")
	const review = "any text: a.b * > %41 é"
	event := must(events.New("test", "1", review, &verdict))
	for _, want := range []events.Effect{events.Accepted, events.Duplicate} {
		if receipt := must(c.Send(t.Context(), "p", verdict.Judge, event)); receipt.Effect != want {
			t.Errorf("got %+v, want %s", receipt, want)
		}
	}
	if got := must(c.Wait(t.Context(), "p", review)); got.Review != review || got.Judges[0].Judge != verdict.Judge {
		t.Errorf("got %+v", got)
	}
	verdict.Reasoning = strings.Repeat("x", events.MaxEventBytes)
	for want, err := range map[events.Code]error{
		events.Late:     c.Submit(t.Context(), "p", review, vote("reject")),
		events.NotOpen:  c.Cancel(t.Context(), "p", "other", ""),
		events.TooLarge: c.Submit(t.Context(), "p", "large", verdict),
		events.Invalid:  c.Submit(t.Context(), "p.q", review, vote("approve")),
	} {
		if refusal, ok := errors.AsType[*events.Refusal](err); !ok || refusal.Code != want {
			t.Errorf("got %v, want a refusal as %s", err, want)
		}
	}
}

func TestDecisionsFollowsOnePipelineAndResumes(t *testing.T) {
	c := inprocesstest.Start(t, oneSeat).Client
	for _, key := range [][2]string{{"p", "1"}, {"q", "2"}, {"p", "3"}} {
		check(c.Submit(t.Context(), key[0], key[1], vote("approve")))
	}
	from := client.FromStart
	for _, want := range []string{"1", "3"} {
		for stored, err := range c.Decisions(t.Context(), "p", from) {
			if check(err); stored.Data.Review != want {
				t.Errorf("got %s, want %s", stored.Data.Review, want)
			}
			from = stored.Sequence + 1
			break
		}
	}
}

func TestErrorsSayWhatIsMissing(t *testing.T) {
	server := must(embedded.Start(embedded.Options{Dir: t.TempDir()}))
	defer func() { check(server.Close()) }()
	conn := must(server.Connect())
	defer conn.Close()
	c := must(client.New(conn, client.Options{}))
	if _, err := c.Wait(t.Context(), "p", "1"); !errors.Is(err, client.ErrNoService) {
		t.Errorf("with no streams, got %v", err)
	}
	check(consumer.Provision(t.Context(), conn, consumer.Storage{}))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if err := c.Submit(ctx, "p", "1", vote("approve")); !errors.Is(err, client.ErrUnconfirmed) {
		t.Errorf("with no worker, got %v", err)
	}
}

func TestWaitNeverGivesAnOlderAttemptsPass(t *testing.T) {
	c, ctx := inprocesstest.Start(t, oneSeat).Client, t.Context()
	check(c.Submit(ctx, "p", "1", vote("approve")))
	check(c.Override(ctx, "p", "1", events.Override{Gate: events.GateFail, By: "Dr. A. Smith.", Reason: "first"}))
	check(c.Override(ctx, "p", "1", events.Override{Gate: events.GatePass, By: "Bo", Reason: "second"}))
	if standing := must(c.WaitStanding(ctx, "p", "1")); standing.Gate() != events.GatePass || standing.Override.By != "Bo" {
		t.Errorf("got %+v", standing.Override)
	}
	for attempt := 2; attempt <= 3; attempt++ {
		earlier, later := fmt.Sprint(attempt-1), fmt.Sprint(attempt)
		check(c.Open(ctx, "p", later, events.Opened{Supersedes: earlier}))
		decision, err := c.Wait(ctx, "p", earlier)
		if superseded, ok := errors.AsType[*events.Superseded](err); !ok || superseded.By != later || decision != nil {
			t.Errorf("attempt %s: got %v, %v", earlier, decision, err)
		}
		if gate := must(c.WaitStanding(ctx, "p", earlier)).Gate(); gate != events.GateNone {
			t.Errorf("attempt %s stands at %s", earlier, gate)
		}
	}
	if latest := must(c.Latest(ctx, "p", "1")); latest != "3" {
		t.Errorf("the latest attempt is %s", latest)
	}
}

func TestABatchOutlivesRestartsAndEndsAtItsDeadline(t *testing.T) {
	ctx, options := t.Context(), inprocess.Options{Options: embedded.Options{Dir: t.TempDir()}}
	s := must(inprocess.Start(ctx, options))
	defer func() { check(s.Close()) }()
	settings := events.Settings{Judges: []string{"x", "y"}, Timeout: events.Duration(time.Hour)}
	check(s.Client.OpenBatch(ctx, "p", "n", events.BatchOpened{Settings: settings, Reviews: 3}))
	for _, judge := range settings.Judges {
		for _, item := range []string{"n/a", "n/b", "n/c"} {
			check(s.Client.Submit(ctx, "p", item, events.Verdict{Judge: judge, Verdict: "approve", Batch: "n"}))
		}
		check(s.Client.Submit(ctx, "p", "outside", events.Verdict{Judge: judge, Verdict: "approve"}))
		check(s.Close())
		s = must(inprocess.Start(ctx, options))
	}
	summary := must(s.Client.WaitBatch(ctx, "p", "n"))
	if want := []events.BatchJudge{{Judge: "x", Heard: 3}, {Judge: "y", Heard: 3}}; summary.Gates[events.GatePass] != 3 || !slices.Equal(summary.Judges, want) {
		t.Errorf("got %+v", summary)
	}
	var members []string
	for decision, err := range s.Client.BatchDecisions(ctx, summary) {
		members = append(members, must(decision, err).Review)
	}
	if !slices.Equal(members, []string{"n/a", "n/b", "n/c"}) {
		t.Errorf("the members are %q", members)
	}

	settings.Timeout = events.Duration(events.MinTimeout)
	check(s.Client.OpenBatch(ctx, "p", "empty", events.BatchOpened{Settings: settings}))
	if summary := must(s.Client.WaitBatch(ctx, "p", "empty")); summary.Trigger != events.TriggerTimeout {
		t.Errorf("got %+v", summary)
	}
	if batches := must(s.Reader.Batches(ctx, "p")); len(batches) != 2 || batches[0].Batch != "empty" || batches[1].Decided != 3 {
		t.Errorf("got %+v", batches)
	}
}

func TestAnOldDenialDoesNotExplainALaterTimeout(t *testing.T) {
	server := natstest.Start(t, `no_auth_user: u, authorization {users: [{user: u, password: p, permissions: {publish: {deny: "gavel.in.secret.>"}}}]}`)
	conn := natstest.Connect(t, server.URL())
	c, event := must(client.New(conn, client.Options{})), must(events.New("test", "1", "r", new(vote("approve"))))
	if _, err := c.Publish(t.Context(), "secret", "judge", event); !errors.Is(err, nats.ErrPermissionViolation) {
		t.Fatalf("got %v, want a denial", err)
	}
	// This subscriber stands for a stream that misses the first attempt, as in an election.
	attempts := 0
	must(conn.Subscribe("gavel.in.p.judge", func(msg *nats.Msg) {
		attempts++
		if attempts > 1 {
			check(msg.Respond([]byte(`{"stream":"GAVEL_LOG","seq":7}`)))
		}
	}))
	if sequence, err := c.Publish(t.Context(), "p", "judge", event); sequence != 7 || err != nil {
		t.Errorf("got %d and %v, want the second attempt's sequence", sequence, err)
	}
}

func TestAnOverrideThatCannotBeReadLeavesNoPass(t *testing.T) {
	s := inprocesstest.Start(t, oneSeat)
	check(s.Client.Submit(t.Context(), "p", "1", vote("approve")))
	must(s.Client.Wait(t.Context(), "p", "1"))
	override := must(events.New("test", "1", "1", &events.Overridden{}))
	override.Data = []byte(`{"gate": "fail", "sequence": "seven"}`)
	must(must(jetstream.New(s.Conn)).Publish(t.Context(), events.Namespace("").Amended("p", "1"), override.AppendJSON(nil)))
	if standing, err := s.Client.WaitStanding(t.Context(), "p", "1"); err == nil || !strings.Contains(err.Error(), "read the amendment") {
		t.Errorf("got %+v, %v", standing, err)
	}
}

func firstOf[T any](all iter.Seq2[client.Stored[T], error]) *T {
	for stored, err := range all {
		return must(stored, err).Data
	}
	return nil
}

// Overrides and dismissals share a subject.
func TestEachKindOfNoticeHasItsOwnFeed(t *testing.T) {
	c, ctx := inprocesstest.Start(t, oneSeat).Client, t.Context()
	verdict := vote("approve")
	verdict.Batch = "night"
	verdict.Findings = []events.Finding{{Title: "The retry loop never ends"}}
	check(c.OpenBatch(ctx, "p", "night", events.BatchOpened{}))
	check(c.Submit(ctx, "p", "1", verdict))
	check(c.SealBatch(ctx, "p", "night"))
	check(c.Dismiss(ctx, "p", "1", events.Dismissal{Finding: events.Point{Title: "The retry loop never ends"}, By: "Ann", Reason: "It ends"}))
	check(c.Override(ctx, "p", "1", events.Override{Gate: events.GateFail, By: "Bo", Reason: "Not today"}))
	if override := firstOf(c.Overrides(ctx, "p", client.FromStart)); override.By != "Bo" {
		t.Errorf("the override is %+v", override)
	}
	if dismissal := firstOf(c.Dismissals(ctx, "p", client.FromStart)); dismissal.By != "Ann" {
		t.Errorf("the dismissal is %+v", dismissal)
	}
	if batch := firstOf(c.Batches(ctx, "p", client.FromStart)); batch.Batch != "night" || batch.Decided != 1 {
		t.Errorf("the batch is %+v", batch)
	}
}
