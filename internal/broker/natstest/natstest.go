// Package natstest runs real NATS servers inside a test, alone or as a cluster, on loopback.
package natstest

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/internal/lib/retry"
)

// waitLimit is long because the machine may be busy. A test that passes never waits for it.
const waitLimit = 90 * time.Second

var portsGiven atomic.Int64

// FreeAddress returns a loopback address that nothing listens on. A port that the kernel picks could be given to
// another socket before a server binds it, or during a restart. So these come from below the kernel's range.
func FreeAddress(t testing.TB) (address *net.TCPAddr) {
	t.Helper()
	// Each process starts at a place of its own in the range, because several packages are tested at once.
	const first, ports, apart = 10000, 10000, 499
	Eventually(t, func() error {
		address = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: first + (os.Getpid()*apart+int(portsGiven.Add(1)))%ports}
		listener, err := net.ListenTCP("tcp", address)
		if err != nil {
			return err
		}
		return listener.Close()
	})
	return address
}

// Server is one server, which keeps its port and its store across restarts.
type Server struct {
	t       testing.TB
	options *server.Options
	running *server.Server
}

// Start runs a server with JetStream until the test ends. Config is added to its configuration file.
func Start(t testing.TB, config string) *Server {
	t.Helper()
	s := &Server{t: t, options: &server.Options{Host: "127.0.0.1", Port: FreeAddress(t).Port, NoSigs: true, NoLog: true, JetStream: true, StoreDir: t.TempDir()}}
	// This max_payload is the default. It is set only because an empty configuration is an error.
	if err := s.options.ProcessConfigString("max_payload: 1MB\n" + config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	s.Restart()
	return s
}

// Restart stops the server if it is running, and starts it.
func (s *Server) Restart() {
	s.t.Helper()
	s.Stop()
	running, err := server.NewServer(s.options.Clone())
	if err != nil {
		s.t.Fatal(err)
	}
	s.running = running
	running.Start()
	if !running.ReadyForConnections(waitLimit) {
		s.t.Fatal("the NATS server did not start")
	}
}

// Stop stops the server.
func (s *Server) Stop() {
	if s.running != nil {
		s.running.Shutdown()
		s.running.WaitForShutdown()
	}
}

// URL is where clients connect.
func (s *Server) URL() string { return fmt.Sprint("nats://127.0.0.1:", s.options.Port) }

// Dir is where the server keeps its streams.
func (s *Server) Dir() string { return s.options.StoreDir }

// Cluster is three servers.
type Cluster []*Server

// StartCluster returns once the servers have a leader. Config is added to each one's configuration file.
func StartCluster(t testing.TB, config ...string) (cluster Cluster) {
	t.Helper()
	routes := []string{FreeAddress(t).String(), FreeAddress(t).String(), FreeAddress(t).String()}
	for i, route := range routes {
		cluster = append(cluster, Start(t, fmt.Sprintf(`server_name: n%d, cluster {name: test, listen: %q, routes: ["nats://%s"]}`, i, route, strings.Join(routes, `", "nats://`))+"\n"+strings.Join(config, "\n")))
	}
	Eventually(t, func() error {
		for _, s := range cluster {
			if len(s.running.JetStreamClusterPeers()) == len(cluster) {
				return nil
			}
		}
		return fmt.Errorf("no leader has %d peers", len(cluster))
	})
	return cluster
}

// URL names every server.
func (c Cluster) URL() string { return c[0].URL() + "," + c[1].URL() + "," + c[2].URL() }

// Connect returns a connection that reconnects at once, until the test ends.
func Connect(t testing.TB, url string, options ...nats.Option) *nats.Conn {
	t.Helper()
	conn, err := nats.Connect(url, append([]nats.Option{
		nats.MaxReconnects(-1), nats.ReconnectWait(10 * time.Millisecond), nats.ReconnectJitter(0, 0), nats.Timeout(waitLimit),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}),
	}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// Context ends with the test, or when the test has plainly hung.
func Context(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 2*waitLimit)
	t.Cleanup(cancel)
	return ctx
}

// Eventually returns once check returns nil. It fails the test with check's error if that never happens.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	err := retry.Do(context.Background(), retry.Every(10*time.Millisecond), check, backoff.WithMaxElapsedTime(waitLimit))
	if err != nil {
		t.Fatal(err)
	}
}

// Must unwraps a call's result, or fails the test with its error: Must(call())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
