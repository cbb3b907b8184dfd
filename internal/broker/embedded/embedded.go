// Package embedded runs a real nats-server, with JetStream, inside this process.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/internal/broker/access"
)

// Options are the embedded server's settings.
type Options struct {
	// Dir holds the streams. It is created if need be, and locked against a second process.
	Dir string
	// Listen is HOST:PORT, where port 0 picks a free one. If it is empty, only this process can connect.
	Listen string
	// SyncAlways has every write reach the disk before it is acknowledged.
	SyncAlways bool
	// Accounts says who may connect. With no users anyone may, so Listen must be on loopback.
	Accounts access.Accounts
	TLS      TLS
	// Logger gets the server's warnings and errors. It may be nil.
	Logger *slog.Logger
}

// Server is a running server. It is an interface so that importers of this package do not see nats-server's
// types. Otherwise each importer would spend half a second compiling that module's generic code again.
type Server interface {
	// URL is where other processes connect, if the server listens.
	URL() string
	// Connect returns an in-process connection that may do everything, and that outlasts a restart.
	Connect(options ...nats.Option) (*nats.Conn, error)
	// SetUsers replaces the users. They must have passed Check. After an error, nothing has changed.
	SetUsers(users []access.User) error
	// Close stops the server and unlocks its folder.
	Close() error
}

type instance struct {
	options Options
	own     access.User
	lock    *flock.Flock
	// nats is replaced when the server is restarted after a full disk.
	nats    atomic.Pointer[server.Server]
	stop    context.CancelFunc
	stopped chan struct{}

	// changing is held while the users are replaced or the server is restarted.
	changing sync.Mutex
	users    []access.User
}

// Start returns once the server takes connections.
func Start(o Options) (Server, error) {
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	s := &instance{options: o, own: ownUser(o), users: o.Accounts.Users, stopped: make(chan struct{})}
	options, err := s.configure()
	if err != nil {
		return nil, err
	}
	if s.lock, err = lockDir(o.Dir); err != nil {
		return nil, err
	}
	if err := s.launch(options); err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	if address := s.nats.Load().Addr(); address != nil {
		s.options.Listen = address.String() // a restart keeps the port
	}
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	go s.watch(ctx)
	return s, nil
}

func (s *instance) launch(options *server.Options) error {
	running, err := server.NewServer(options)
	if err != nil {
		return fmt.Errorf("start NATS: %w", err)
	}
	log := &logger{log: s.options.Logger.With("component", "nats")}
	running.SetLogger(log, false, false)
	running.Start()
	for !running.ReadyForConnections(100 * time.Millisecond) {
		if cause := log.fatal.Load(); cause != nil {
			shutDown(running)
			return fmt.Errorf("the embedded NATS server did not start: %s; choose another address with --listen or folder with --data, or use a running server with --nats", *cause)
		}
	}
	s.nats.Store(running)
	return nil
}

func shutDown(running *server.Server) {
	running.Shutdown()
	running.WaitForShutdown()
}

func (s *instance) URL() string { return s.nats.Load().ClientURL() }

func (s *instance) Connect(options ...nats.Option) (*nats.Conn, error) {
	return nats.Connect("", append([]nats.Option{
		nats.InProcessServer(s), nats.UserInfo(s.own.Name, s.own.Password), nats.MaxReconnects(-1), nats.ReconnectWait(100 * time.Millisecond),
	}, options...)...)
}

// InProcessConn implements nats.InProcessConnProvider.
func (s *instance) InProcessConn() (net.Conn, error) {
	running := s.nats.Load()
	if !running.Running() {
		return nil, server.ErrServerNotRunning
	}
	return running.InProcessConn()
}

func (s *instance) Close() error {
	s.stop()
	<-s.stopped
	shutDown(s.nats.Load())
	return s.lock.Unlock()
}
