package agent

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/broker/membership"
	"github.com/gavel/gavel/internal/lib/retry"
)

// sweepInterval is how often the unfinished reviews are checked for work that an error left undone.
const sweepInterval = 30 * time.Second

// Server runs agents for a service.
type Server struct {
	Runner
	Conn      *nats.Conn
	Namespace events.Namespace
	// Pipeline is the only one to work in, or empty for all.
	Pipeline string
	Logger   *slog.Logger
}

// Run works until ctx ends. Of several processes with the same agents, one works and the others stand by.
func (s *Server) Run(ctx context.Context) error {
	identity := sha256.New()
	for _, a := range s.Roster.agents {
		_, _ = fmt.Fprintf(identity, "%q %q %q %q %q\n", s.Pipeline, a.Name, a.Roles, a.Judges, a.Pipelines)
	}
	members := membership.Group{
		Conn: s.Conn, Subject: s.Namespace.String() + ".crew.agents", Logger: s.Logger,
		Tasks: []string{fmt.Sprintf("%.8x", identity.Sum(nil))},
		Work:  func(ctx context.Context, _ string) error { return s.serve(ctx) },
	}
	return members.Run(ctx)
}

// serve follows the requests and queues jobs. A request only signals that a review has changed: the job reads the review to see what to do.
func (s *Server) serve(ctx context.Context) error {
	q := newQueue(s)
	defer q.working.Wait()
	// Get the stream position before the first sweep, so that no request is missed between the two.
	from, err := s.nextNotice(ctx)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for stored, err := range s.Client.Requests(ctx, s.Pipeline, from) {
			if err != nil {
				return err
			}
			q.add(ctx, job{aggregate.Key{Pipeline: stored.Data.Pipeline, Review: stored.Data.Review}, stored.Data.Role})
		}
		return nil
	})
	group.Go(func() error {
		s.Logger.Info("ready", "agents", len(s.Roster.agents))
		for ctx.Err() == nil {
			if err := q.sweep(ctx); err != nil && ctx.Err() == nil {
				s.Logger.Warn("cannot list the unfinished reviews", "error", err)
			}
			_ = retry.Sleep(ctx, sweepInterval)
		}
		return nil
	})
	return group.Wait()
}

func (s *Server) nextNotice(ctx context.Context) (uint64, error) {
	js, err := jsapi.New(s.Conn)
	if err != nil {
		return 0, err
	}
	stream, err := js.Stream(ctx, s.Namespace.NoticeStream())
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", s.Namespace.NoticeStream(), err)
	}
	return stream.CachedInfo().State.LastSeq + 1, nil
}
