package server_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/publish/publishtest"
	"github.com/gavel/gavel/internal/publish/slack/slacktest"
	"github.com/gavel/gavel/internal/server"
)

func TestSlackHearsTheNewsAndStorageGetsEverything(t *testing.T) {
	ok := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(natstest.Context(t))
	chat := slacktest.New(t, 0)
	address, db, _ := publishtest.SQLite(t)
	conn := natstest.Connect(t, natstest.Start(t, "").URL())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	ok(err)
	s, err := server.New(ctx, server.Options{
		Conn: conn, Engine: aggregate.New(builtin.Policies()...), Listener: listener, Logger: slog.New(slog.DiscardHandler),
		Roles: []server.Role{server.Aggregate, server.Publish},
		Config: &config.Config{Pipelines: map[string]config.Pipeline{"p": {Size: 1}}, Publishers: []config.Publisher{
			{Name: "chat", Slack: &config.Slack{WebhookURL: chat.WebhookURL}}, {Name: "store", SQL: &config.SQL{URL: address}},
		}},
	})
	ok(err)
	stopped := make(chan error)
	go func() { stopped <- s.Run(ctx) }()
	defer func() { stop(); ok(<-stopped) }()
	c, err := client.New(conn, client.Options{})
	ok(err)

	ok(c.OpenBatch(ctx, "p", "night", events.BatchOpened{Reviews: 3}))
	for i, word := range []string{"approve", "reject", "failed"} {
		ok(c.Submit(ctx, "p", fmt.Sprint("night/", i), events.Verdict{Judge: "gpt", Verdict: word, Batch: "night"}))
	}
	ok(c.Open(ctx, "p", "pr/1", events.Opened{}))
	ok(c.Open(ctx, "p", "pr/2", events.Opened{Supersedes: "pr/1"}))
	ok(c.Submit(ctx, "p", "pr/2", events.Verdict{Judge: "gpt", Verdict: "reject"}))
	ok(c.Override(ctx, "p", "pr/2", events.Override{Gate: events.GatePass, By: "al", Reason: "Shipping anyway <!channel>"}))

	var posts []string
	natstest.Eventually(t, func() error {
		var decisions, overrides int
		err := db.QueryRowContext(ctx, `SELECT COUNT(*), COUNT(o.id) FROM decisions d LEFT JOIN overrides o ON o.decision_id = d.id`).Scan(&decisions, &overrides)
		if posts = nil; err != nil {
			return err
		}
		for _, message := range chat.Messages() {
			posts = append(posts, message.Text)
		}
		if decisions != 5 || overrides != 1 || len(posts) < 3 {
			return fmt.Errorf("%d decisions, %d overrides, and the posts %q", decisions, overrides, posts)
		}
		return nil
	})
	// Decisions are posted in order, and pr/2's is the last: any that should not be posted would be here by now.
	for _, want := range []string{"night: 1 of 3 reviews passed", "pr/2: rejected", "pr/2: overridden to pass by al"} {
		if len(posts) != 3 || !slices.ContainsFunc(posts, func(post string) bool { return strings.Contains(post, want) }) {
			t.Errorf("want three posts, one with %q; got %q", want, posts)
		}
	}
	for _, message := range chat.Messages() {
		if active := message.Active(); len(active) > 0 {
			t.Errorf("a post pings or links: %q", active)
		}
	}
}
