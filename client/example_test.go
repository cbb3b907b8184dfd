package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
	"github.com/gavel/gavel/internal/workflow/inprocess"
)

// A pipeline opens a review, its judges vote, and it waits for the decision.
func Example() {
	url, stop := serve() // in your program, the URL of a running `gavel serve`
	defer stop()

	ctx := context.Background()
	conn, err := nats.Connect(url)
	check(err)
	defer conn.Close()
	gavel, err := client.New(conn, client.Options{})
	check(err)

	const pipeline, review = "pull-requests", "acme/api#412"
	check(gavel.Open(ctx, pipeline, review, events.Opened{Settings: events.Settings{Judges: []string{"security", "tests"}}}))
	check(gavel.Submit(ctx, pipeline, review, events.Verdict{Judge: "tests", Verdict: "approve"}))

	err = gavel.Submit(ctx, pipeline, review, events.Verdict{Judge: "style", Verdict: "approve"})
	if refusal, ok := errors.AsType[*events.Refusal](err); ok {
		fmt.Println("style:", refusal.Code)
	}

	check(gavel.Submit(ctx, pipeline, review, events.Verdict{
		Judge: "security", Verdict: "reject",
		Findings: []events.Finding{{Title: "Reset tokens never expire", Severity: events.High}},
	}))

	decision, err := gavel.Wait(ctx, pipeline, review)
	check(err)
	fmt.Println(decision.Outcome, decision.Gate, decision.Findings[0].Title)

	// Output:
	// style: unknown_judge
	// needs_revision fail Reset tokens never expire
}

// A deploy bot hears of overrides as well as decisions, and ships only what passes now.
func ExampleClient_Updates() {
	url, stop := serve() // in your program, the URL of a running `gavel serve`
	defer stop()

	ctx := context.Background()
	conn, err := nats.Connect(url)
	check(err)
	defer conn.Close()
	gavel, err := client.New(conn, client.Options{})
	check(err)

	// While the bot is away, a release is approved, and then a person stops it.
	const pipeline = "releases"
	check(gavel.Open(ctx, pipeline, "v2.1", events.Opened{Settings: events.Settings{Size: 1}}))
	check(gavel.Submit(ctx, pipeline, "v2.1", events.Verdict{Judge: "tests", Verdict: "approve"}))
	check(gavel.Override(ctx, pipeline, "v2.1", events.Override{Gate: events.GateFail, By: "alice", Reason: "Release freeze"}))

	var saved client.Cursor // keep it across restarts
	for update, err := range gavel.Updates(ctx, pipeline, saved) {
		check(err)
		if update.Event.Type == events.TypeDismissed {
			continue // it changes no gate, and may come before there is a decision
		}
		standing, err := gavel.WaitStanding(ctx, pipeline, update.Event.Subject)
		check(err)
		fmt.Println(update.Event.Type, "ship:", standing.Gate() == events.GatePass)
		saved = update.Cursor
		if update.Event.Type == events.TypeOverridden {
			break // a real bot goes on
		}
	}
	fmt.Println("resume after", saved)

	// Output:
	// gavel.decision.v1 ship: false
	// gavel.review.overridden.v1 ship: false
	// resume after 1-1
}

func serve() (url string, stop func()) {
	dir, err := os.MkdirTemp("", "gavel-example-")
	check(err)
	service, err := inprocess.Start(context.Background(), inprocess.Options{Options: embedded.Options{Dir: dir, Listen: "127.0.0.1:0"}})
	check(err)
	return service.Server.URL(), func() { check(errors.Join(service.Close(), os.RemoveAll(dir))) }
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
