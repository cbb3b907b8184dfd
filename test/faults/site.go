//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/relay"
)

const (
	nodes = 3
	// duplicateWindow replaces the outputs' two minutes, so that a short outage outlasts it.
	duplicateWindow = 2 * time.Second

	logStream, decisionStream, noticeStream, bucketStream = "GAVEL_LOG", "GAVEL_DECISIONS", "GAVEL_NOTICES", "KV_gavel_reviews"
)

// site is the processes of one run, on loopback.
type site struct {
	tools
	name, dir        string
	began            time.Time
	servers, workers []*process
	// proxies stand between the clients and each server. routes has, for each server, the links to it and from it.
	proxies []*relay.Relay
	routes  [nodes][]*relay.Relay
	// disk holds the store of a lone service.
	disk *disk
	// config is the path of the workers' configuration, and baseConfig is the part of its text that never changes.
	config, baseConfig string
	retention          time.Duration
	hook               *hook
	url, password      string
	ports              []string
	// js may do everything. pipeline has only the role pipeline, in an account of its own.
	js, pipeline jetstream.JetStream
}

func (s *site) say(format string, args ...any) {
	log.Printf("%-7s %6.1fs  %s", s.name, time.Since(s.began).Seconds(), fmt.Sprintf(format, args...))
}

// address picks a free port below the ephemeral range, so that the system does not give it away while its process is dead.
func (s *site) address() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 15000+rand.IntN(15000))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil && !slices.Contains(s.ports, address) {
			s.ports = append(s.ports, address)
			return address
		}
	}
}

// start brings up a cluster or a lone service, and connects to it.
func (s *site) start(ctx context.Context, layout layout) (err error) {
	s.hook = newHook()
	s.config = filepath.Join(s.dir, "gavel.yaml")
	if err := layout.prepare(s, ctx); err != nil {
		return err
	}
	if err := s.configure("approve"); err != nil {
		return err
	}
	for _, w := range s.workers {
		if err := w.start(); err != nil {
			return fmt.Errorf("cannot run %s: %w", s.gavel, err)
		}
	}
	if err := waitHealthy(ctx, s.workers...); err != nil {
		return err
	}
	if s.js, err = s.connect("worker"); err != nil {
		return err
	}
	if s.pipeline, err = s.connect("ci"); err != nil {
		return err
	}
	s.say("ready")
	return eventually(ctx, func() error { return s.shortenWindows(ctx) })
}

func (s *site) addWorker(flags ...string) *process {
	address := s.address()
	serve := []string{s.gavel, "serve", "--config", s.config, "--http", address, "--log-format", "json"}
	w := s.process(fmt.Sprint("worker-", len(s.workers)), append(serve, flags...)...)
	w.env = []string{"GAVEL_HTTP_TOKEN=" + s.password}
	w.health = "http://" + address + "/readyz"
	s.workers = append(s.workers, w)
	return w
}

func (s *site) process(name string, command ...string) *process {
	return &process{name: name, command: command, logFile: filepath.Join(s.dir, name+".log")}
}

// login returns the whole environment for a gavel command run as this user. None of the caller's variables is passed on.
func (s *site) login(user string) []string {
	return []string{"NATS_URL=" + s.url, "NATS_USER=" + s.user(user), "NATS_PASSWORD=" + s.password}
}

// user returns the name to log in with. It is "" for a lone service, which has no accounts.
func (s *site) user(name string) string {
	if s.password == "" {
		return ""
	}
	return name
}

func (s *site) connect(user string) (jetstream.JetStream, error) {
	conn, err := nats.Connect(s.url, nats.UserInfo(s.user(user), s.password), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond),
		nats.PingInterval(time.Second), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		return nil, err
	}
	return jetstream.New(conn)
}

func (s *site) shortenWindows(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, name := range []string{decisionStream, noticeStream} {
		stream, err := s.js.Stream(ctx, name)
		if err != nil {
			return err
		}
		config := stream.CachedInfo().Config
		config.Duplicates = duplicateWindow
		if _, err := s.js.UpdateStream(ctx, config); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) close(ctx context.Context) error {
	for _, js := range []jetstream.JetStream{s.js, s.pipeline} {
		if js != nil {
			js.Conn().Close()
		}
	}
	for _, p := range slices.Concat(s.workers, s.servers) {
		p.kill()
	}
	for _, p := range append(slices.Concat(s.routes[:]...), s.proxies...) {
		p.Close()
	}
	if s.hook != nil {
		s.hook.server.Close()
	}
	if s.disk != nil {
		return s.disk.remove(ctx)
	}
	return nil
}
