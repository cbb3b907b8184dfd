// Package server puts together the parts that `gavel serve` runs.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/broker/access"
	"github.com/gavel/gavel/internal/broker/election"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/lib/signing"
	"github.com/gavel/gavel/internal/lib/telemetry"
	"github.com/gavel/gavel/internal/publish"
	"github.com/gavel/gavel/internal/server/httpapi"
)

// Role is a share of the work that a process can take on apart from the others.
type Role string

// The roles. Every process answers /healthz, /readyz and /metrics.
const (
	Aggregate Role = "aggregate"
	Publish   Role = "publish"
	HTTP      Role = "http"
)

// ParseRoles returns the roles with these names.
func ParseRoles(names []string) (roles []Role, err error) {
	for _, name := range names {
		role := Role(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains([]Role{Aggregate, Publish, HTTP}, role) {
			return nil, fmt.Errorf("there is no role %.40q; choose from %s, %s and %s", name, Aggregate, Publish, HTTP)
		}
		roles = append(roles, role)
	}
	if len(roles) == 0 {
		return nil, errors.New("no role is given; leave --roles out to take them all")
	}
	return roles, nil
}

// Options are what the service needs. Each is required unless its comment says otherwise.
type Options struct {
	Conn   *nats.Conn
	Engine *aggregate.Engine
	Config *config.Config
	Roles  []Role
	// Listener takes the HTTP connections. The service closes it.
	Listener net.Listener
	Logger   *slog.Logger
	// Version, which may be empty, is reported with the telemetry.
	Version string
	// BatchWrites is passed on as consumer.Storage.BatchWrites. It may be nil.
	BatchWrites *bool
	// SetUsers replaces the embedded NATS server's users. It is nil if the server is external.
	SetUsers func([]access.User) error
}

// Service is the parts of one process.
type Service struct {
	Options
	// parts run until their context ends, and then drain.
	parts []func(context.Context) error
	// Each of checks returns an error while its part is not ready.
	checks []func() error
	// mux has the routes that httpapi.Guard protects.
	mux       *http.ServeMux
	telemetry *telemetry.Telemetry

	// worker and api are nil in a process without their roles.
	worker *consumer.Worker
	api    *httpapi.API
	// reloading guards inForce, which is Config with the sections that reloads have replaced.
	reloading sync.Mutex
	inForce   config.Config
	// deliveries takes the publishers that are to replace the running ones.
	deliveries chan *delivery
}

// New creates the streams, records the settings in the log, and prepares each role's part.
// While the cluster has no leader, it waits for as long as ctx lasts.
func New(ctx context.Context, o Options) (*Service, error) {
	s := &Service{Options: o, mux: http.NewServeMux(), inForce: *o.Config, deliveries: make(chan *delivery)}
	for _, step := range []func(context.Context) error{s.checkAddress, s.addTelemetry, s.addAggregate, s.addPublishers, s.addHTTP} {
		if err := step(ctx); err != nil {
			s.stopTelemetry(ctx)
			return nil, errors.Join(err, o.Listener.Close())
		}
	}
	return s, nil
}

// Run works until ctx ends or a part fails, and returns once every part has drained.
func (s *Service) Run(ctx context.Context) error {
	defer s.stopTelemetry(ctx)
	group, ctx := errgroup.WithContext(ctx)
	for _, part := range s.parts {
		group.Go(func() error { return part(ctx) })
	}
	return group.Wait()
}

func (s *Service) has(role Role) bool { return slices.Contains(s.Roles, role) }

// addAggregate adds the worker. A process without that role records no settings: only workers may set them.
func (s *Service) addAggregate(ctx context.Context) error {
	sizes := s.Config.Storage.MaxBytes
	storage := consumer.Storage{
		Namespace: s.Config.Storage.Prefix, Partitions: s.Config.Storage.Partitions, Replicas: s.Config.Storage.Replicas,
		BatchWrites: s.BatchWrites,
		LogBytes:    int64(sizes.Log), DecisionBytes: int64(sizes.Decisions), NoticeBytes: int64(sizes.Notices), BucketBytes: int64(sizes.Reviews),
	}
	if !s.has(Aggregate) {
		return election.Await(ctx, s.Logger, func(ctx context.Context) error { return consumer.Provision(ctx, s.Conn, storage) })
	}
	js, err := jsapi.New(s.Conn)
	if err != nil {
		return err
	}
	publishers := publish.NewRegistry(js, storage.Namespace)
	retention := consumer.Retention{After: time.Duration(s.Config.Retention), Needed: publishers.Needed}
	key, err := signing.LoadKey(s.Config.Signing.Key)
	if err != nil {
		return fmt.Errorf("signing.key: %w", err)
	}
	err = election.Await(ctx, s.Logger, func(ctx context.Context) (err error) {
		s.worker, err = consumer.NewWorker(ctx, s.Conn, consumer.Config{SigningKey: key, Retention: retention, Erased: publishers.DiscardErased, Storage: storage, Engine: s.Engine, Pipelines: s.Config.Rules(), Logger: s.Logger})
		return err
	})
	if err != nil {
		return err
	}
	s.parts = append(s.parts, s.worker.Run)
	s.checks = append(s.checks, s.worker.Ready)
	return nil
}

// addTelemetry installs the global OpenTelemetry providers. It must run before the parts are created, because they use those providers.
func (s *Service) addTelemetry(ctx context.Context) (err error) {
	s.telemetry, err = telemetry.Start(ctx, s.Version, s.Logger)
	return err
}

// stopTelemetry flushes the telemetry. It only logs a failure, because no decision depends on telemetry.
func (s *Service) stopTelemetry(ctx context.Context) {
	if s.telemetry == nil {
		return
	}
	if err := s.telemetry.Stop(ctx); err != nil {
		s.Logger.Warn("the last traces or metrics were not exported", "error", err)
	}
}

// Accounts returns who may use the NATS server under a configuration.
func Accounts(c *config.Config) access.Accounts {
	return access.Accounts{Namespace: c.Storage.Prefix, Users: c.NATS.AccessUsers()}
}
