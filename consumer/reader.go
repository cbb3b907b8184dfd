package consumer

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/store"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/jsapi"
)

// syncTimeout is how long a reader waits for a worker to catch up. After that it reads the bucket as it is.
const syncTimeout = 2 * time.Second

// ErrNoReview means that no event has opened the review, or that retention has removed it.
var ErrNoReview = errors.New("no such review")

// Reader looks reviews up. It needs no worker in its own process, and is safe for concurrent use.
//
// It sees every event that was stored before the call, unless the workers are stopped or more than two seconds behind.
// In that case it sees only what they have committed.
type Reader struct {
	store  store.Store
	engine *aggregate.Engine
}

// NewReader returns a reader, or ErrNotSetUp. The engine needs the policies of the reviews that it is to show.
func NewReader(ctx context.Context, conn *nats.Conn, ns events.Namespace, engine *aggregate.Engine) (*Reader, error) {
	js, err := jsapi.New(conn)
	if err != nil {
		return nil, err
	}
	l, err := store.ReadLayout(ctx, js, ns)
	if err != nil {
		return nil, err
	}
	return &Reader{store: store.New(js, l), engine: engine}, nil
}

// Show returns all that is known of a review, or ErrNoReview. For an erased review, that error is also a *events.Erased.
func (r *Reader) Show(ctx context.Context, pipeline, review string) (*aggregate.Status, error) {
	if err := r.syncOne(ctx, pipeline); err != nil {
		return nil, err
	}
	key := aggregate.Key{Pipeline: pipeline, Review: review}
	status, failure := r.status(ctx, key)
	if status != nil {
		return status, failure
	}
	erased, err := r.store.Erased(ctx, key)
	if erased != nil {
		return nil, erasedReview{erased}
	}
	if failure != nil || err != nil {
		return nil, errors.Join(failure, err)
	}
	return nil, fmt.Errorf("%w: %q in the pipeline %s", ErrNoReview, review, pipeline)
}

// erasedReview is also ErrNoReview, so that a program that knows nothing of erasure treats the review as gone.
type erasedReview struct{ *events.Erased }

func (e erasedReview) Unwrap() []error { return []error{e.Erased, ErrNoReview} }

// syncOne is like sync, and refuses an empty name.
func (r *Reader) syncOne(ctx context.Context, pipeline string) error {
	if err := events.CheckPipeline(pipeline); err != nil {
		return err
	}
	return r.sync(ctx, pipeline)
}

// sync checks a pipeline's name, and asks its partition's owner to bring the bucket up to date. With no name it asks every owner.
func (r *Reader) sync(ctx context.Context, pipeline string) error {
	if err := events.CheckPipelineFilter(pipeline); err != nil {
		return err
	}
	return store.DoAll(ctx, r.store.PartitionsOf(pipeline), func(ctx context.Context, partition int) error {
		end, err := r.store.Log.SequenceOfLast(ctx, r.store.LogFilter(partition))
		if err != nil || end == 0 {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, syncTimeout)
		defer cancel()
		// Ignore the error: if no worker answers in time, the caller reads the bucket as it is.
		_, _ = r.store.JS.Conn().RequestWithContext(ctx, r.store.SyncSubject(partition), strconv.AppendUint(nil, end, 10))
		return nil
	})
}

// Pipeline returns the settings that the log holds for a pipeline's next review. One that is not configured has none.
func (r *Reader) Pipeline(ctx context.Context, name string) (aggregate.Pipeline, error) {
	books, err := r.store.Rulebooks(ctx, r.store.PartitionOf(name))
	if err != nil {
		return aggregate.Pipeline{}, err
	}
	return books.Ledger.Rulebook().Pipelines[name], nil
}
