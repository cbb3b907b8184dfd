package consumer_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/embedded"
)

// A program runs a worker of its own, and looks up a review that is still open.
func Example() {
	url, stopServer := startNATS() // in your program, the URL of a NATS server with JetStream
	defer stopServer()
	conn, err := nats.Connect(url, nats.MaxReconnects(-1))
	check(err)
	defer conn.Close()

	ctx, stop := context.WithCancel(context.Background())
	engine := aggregate.New(builtin.Policies()...)
	worker, err := consumer.NewWorker(ctx, conn, consumer.Config{
		Engine: engine,
		Pipelines: map[string]aggregate.Pipeline{
			"releases": {Locked: true, Settings: events.Settings{Judges: []string{"security", "tests"}}},
		},
		Logger: slog.New(slog.DiscardHandler),
	})
	check(err)
	stopped := make(chan error)
	go func() { stopped <- worker.Run(ctx) }()
	check(worker.WaitReady(ctx))

	gavel, err := client.New(conn, client.Options{})
	check(err)
	check(gavel.Submit(ctx, "releases", "v2.1", events.Verdict{Judge: "tests", Verdict: "approve"}))

	reader, err := consumer.NewReader(ctx, conn, "", engine)
	check(err)
	status, err := reader.Show(ctx, "releases", "v2.1")
	check(err)
	fmt.Println(status.Review, "is", status.Phase, "and waits for", status.Awaited)

	stop()
	check(<-stopped)

	// Output: v2.1 is open and waits for [security]
}

func startNATS() (url string, stop func()) {
	dir, err := os.MkdirTemp("", "gavel-example-")
	check(err)
	server, err := embedded.Start(embedded.Options{Dir: dir, Listen: "127.0.0.1:0"})
	check(err)
	return server.URL(), func() {
		check(server.Close())
		check(os.RemoveAll(dir))
	}
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
