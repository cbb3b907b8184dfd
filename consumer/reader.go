package consumer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// syncTimeout is how long a reader waits for a worker to catch up before it reads what there is.
const syncTimeout = 2 * time.Second

// ErrNoReview means that no event has opened the review, or that retention has removed it.
var ErrNoReview = errors.New("no such review")

// Reader looks reviews up. It needs no worker in its own process, and is safe for concurrent use.
//
// It sees every event that was stored before the call, unless the workers are
// stopped or more than two seconds behind. It then sees what they have reached.
type Reader struct {
	store  store
	engine *aggregate.Engine
}

// NewReader returns a reader, or ErrNotSetUp. The engine needs the policies of the reviews that it is to show.
func NewReader(ctx context.Context, conn *nats.Conn, ns events.Namespace, engine *aggregate.Engine) (*Reader, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	l, err := readLayout(ctx, js, ns)
	if err != nil {
		return nil, err
	}
	return &Reader{store: newStore(js, l), engine: engine}, nil
}

// Show returns all that is known of a review, or ErrNoReview.
func (r *Reader) Show(ctx context.Context, pipeline, review string) (*aggregate.Status, error) {
	if err := events.CheckPipeline(pipeline); err != nil {
		return nil, err
	}
	if err := r.sync(ctx, pipeline); err != nil {
		return nil, err
	}
	key := aggregate.Key{Pipeline: pipeline, Review: review}
	records, err := r.store.records(ctx, []aggregate.Key{key})
	if err != nil {
		return nil, err
	}
	sequences := records[0].sequences(math.MaxUint64)
	inputs, err := r.store.inputs(ctx, sequences)
	if errors.Is(err, logreader.ErrNotFound) {
		if orphan, _ := r.store.orphaned(ctx, sequences); orphan { // if in doubt, the first error stands
			inputs, err = nil, nil
		}
	}
	if err != nil {
		return nil, err
	}
	found, err := r.engine.Ledger().RestoreRecord(key, inputs)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, fmt.Errorf("%w: %q in the pipeline %s", ErrNoReview, review, pipeline)
	}
	return found.Status(), nil
}

// sync asks the owner of a pipeline's partition, or of each partition, to bring the bucket up to date.
func (r *Reader) sync(ctx context.Context, pipeline string) error {
	partitions := []int{r.store.partitionOf(pipeline)}
	if pipeline == "" {
		partitions = make([]int, r.store.partitions)
		for i := range partitions {
			partitions[i] = i
		}
	}
	_, err := fetchAll(ctx, partitions, func(ctx context.Context, partition int) (none struct{}, err error) {
		last, err := r.store.log.Last(ctx, r.store.logFilter(partition))
		if errors.Is(err, logreader.ErrNotFound) {
			return none, nil
		}
		if err != nil {
			return none, err
		}
		ctx, cancel := context.WithTimeout(ctx, syncTimeout)
		defer cancel()
		// No answer means no worker, or a busy one.
		_, _ = r.store.js.Conn().RequestWithContext(ctx, r.store.syncSubject(partition), strconv.AppendUint(nil, last.Sequence, 10))
		return none, nil
	})
	return err
}
