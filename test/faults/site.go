//go:build unix

package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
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

// site is three servers and three workers on loopback, run from the files in deploy/.
type site struct {
	tools
	dir              string
	began            time.Time
	servers, workers []*process
	proxies          []*relay.Relay
	hook             *hook
	url, password    string
	ports            []string
	// js may do everything. pipeline has only the role pipeline, in an account of its own.
	js, pipeline jetstream.JetStream
}

func (s *site) say(format string, args ...any) {
	log.Printf("%6.1fs  %s", time.Since(s.began).Seconds(), fmt.Sprintf(format, args...))
}

// address picks a port below those that the system hands out, so that it stays free while its process is dead.
func (s *site) address() string {
	for {
		address := fmt.Sprint("127.0.0.1:", 15000+mathrand.IntN(15000))
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil && !slices.Contains(s.ports, address) {
			s.ports = append(s.ports, address)
			return address
		}
	}
}

func (s *site) start(ctx context.Context) (err error) {
	s.password = "s" + rand.Text()
	if err := s.startServers(ctx); err != nil {
		return err
	}
	s.hook = newHook()
	config := filepath.Join(s.dir, "gavel.yaml")
	if err := s.hook.configure("deploy/gavel.yaml", config); err != nil {
		return err
	}
	for i := range nodes {
		address := s.address()
		w := s.process(fmt.Sprint("worker-", i), s.gavel, "serve", "--config", config, "--http", address, "--log-format", "json")
		w.env = append(s.login("worker"), "GAVEL_HTTP_TOKEN="+s.password)
		w.health = "http://" + address + "/readyz"
		s.workers = append(s.workers, w)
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
	s.say("three servers and three workers are ready")
	return eventually(ctx, func() error { return s.shortenWindows(ctx) })
}

func (s *site) startServers(ctx context.Context) error {
	accounts, err := os.ReadFile("deploy/nats/accounts.conf")
	if err != nil {
		return err
	}
	var secrets, clusters, routes, urls []string
	for _, name := range append(regexp.MustCompile(`GAVEL_PASSWORD_\w+`).FindAllString(string(accounts), -1), "NATS_ROUTE_PASSWORD") {
		secrets = append(secrets, name+"="+s.password)
	}
	for i := range nodes {
		clusters = append(clusters, s.address())
		routes = append(routes, fmt.Sprintf(`"nats://route:%s@%s"`, s.password, clusters[i]))
	}
	for i := range nodes {
		listen, monitor := s.address(), s.address()
		p := s.process(fmt.Sprint("nats-", i), s.server, "--config", "deploy/nats/cluster.conf")
		p.health = "http://" + monitor + "/healthz"
		p.env = append([]string{
			"NATS_NAME=" + p.name, "NATS_LISTEN=" + listen, "NATS_MONITOR=" + monitor, "NATS_CLUSTER_LISTEN=" + clusters[i],
			fmt.Sprintf("NATS_STORE=%q", filepath.Join(s.dir, p.name)), "NATS_ROUTES=[" + strings.Join(routes, ", ") + "]",
		}, secrets...)
		proxy, err := relay.Start(listen)
		if err != nil {
			return err
		}
		s.servers = append(s.servers, p)
		s.proxies = append(s.proxies, proxy)
		urls = append(urls, "nats://"+proxy.Host)
		if err := p.start(); err != nil {
			return err
		}
	}
	s.url = strings.Join(urls, ",")
	return waitHealthy(ctx, s.servers...)
}

func (s *site) process(name string, command ...string) *process {
	return &process{name: name, command: command, logFile: filepath.Join(s.dir, name+".log")}
}

// login is the whole environment of a gavel command, so that none of the caller's settings reaches it.
func (s *site) login(user string) []string {
	return []string{"NATS_URL=" + s.url, "NATS_USER=" + user, "NATS_PASSWORD=" + s.password}
}

func (s *site) connect(user string) (jetstream.JetStream, error) {
	conn, err := nats.Connect(s.url, nats.UserInfo(user, s.password), nats.MaxReconnects(-1), nats.ReconnectWait(100*time.Millisecond),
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

func (s *site) close() {
	for _, js := range []jetstream.JetStream{s.js, s.pipeline} {
		if js != nil {
			js.Conn().Close()
		}
	}
	for _, p := range slices.Concat(s.workers, s.servers) {
		p.kill()
	}
	for _, p := range s.proxies {
		p.Close()
	}
	if s.hook != nil {
		s.hook.server.Close()
	}
}
