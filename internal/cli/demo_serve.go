package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/cli/demo"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/server"
	"github.com/gavel/gavel/internal/server/httpapi"
)

// serveDemo runs the whole service in a temporary folder, with example traffic, until it is interrupted.
func (a *app) serveDemo(ctx context.Context, address string) (err error) {
	dir, err := os.MkdirTemp("", "gavel-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	archive := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, "archive"))}
	o := server.Options{
		Engine: a.engine, Version: version(), Roles: []server.Role{server.Aggregate, server.Publish, server.HTTP},
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Config: &config.Config{Publishers: []config.Publisher{
			{Name: "archive", Blob: &config.Blob{URL: archive.String()}},
			{Name: "warehouse", SQL: &config.SQL{URL: "sqlite:" + filepath.Join(dir, "decisions.db")}},
		}},
	}
	f := serveFlags{data: filepath.Join(dir, "data"), listen: "127.0.0.1:0", sync: "interval", http: address}
	natsURL, stop, err := f.open(ctx, &o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	c, err := client.New(o.Conn, client.Options{})
	if err != nil {
		return err
	}
	if !httpapi.Loopback(o.Listener.Addr()) {
		return errors.Join(errors.New("the demo has no tokens, so --http must be on loopback, such as 127.0.0.1:8080"), o.Listener.Close())
	}
	s, err := server.New(ctx, o)
	if err != nil {
		return err
	}
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Run(running) })
	group.Go(func() error {
		if _, err := demo.Play(running, c, a.engine); err != nil && running.Err() == nil {
			return err
		}
		fmt.Printf("The console is at http://%s, with made-up judges at work. In a few seconds it has:\n\n", o.Listener.Addr())
		for _, sight := range demo.Sights {
			fmt.Printf("  %-29s http://%s%s\n", sight.What, o.Listener.Addr(), sight.Route)
		}
		fmt.Printf("\nIn another terminal, try: gavel watch --nats %s\nCtrl-C stops the demo and removes its data.\n", natsURL)
		return demo.Traffic(running, c, consumer.Admin{Conn: o.Conn})
	})
	return group.Wait()
}
