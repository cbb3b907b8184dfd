package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/gateway"
	"github.com/gavel/gavel/internal/broker/jsapi"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// ErrUnknown says that no process has ever run a publisher of that name.
var ErrUnknown = errors.New("no such publisher")

// Registry is what JetStream knows about an installation's publishers. It
// needs no configuration and works from any process.
//
// Besides the consumers there is one bucket, with these keys:
//
//	about.NAME                    the publisher's kind
//	health.NAME                   its owner's last report
//	order.NAME                    an operator's command about the delivery that is failing
//	parked.NAME.STREAM.SEQUENCE   a parked event
type Registry struct {
	// BucketBytes is the size that Register gives the bucket. Zero leaves it as it is.
	BucketBytes int64

	js        jetstream.JetStream
	namespace events.Namespace
}

// NewRegistry returns the registry of a namespace. It does no I/O.
func NewRegistry(js jetstream.JetStream, namespace events.Namespace) *Registry {
	return &Registry{js: js, namespace: namespace}
}

const (
	consumerPrefix = gateway.PublisherPrefix
	// The server redelivers only in answer to a pull, and an owner does not pull while it has unacknowledged messages.
	// So ackWait does not limit a delivery's time. It is how long the next owner waits for a dead owner's messages.
	ackWait = 2 * time.Second
	// bucketPercent is the bucket's share of the storage, in an account that requires every stream to have a size.
	bucketPercent = 5
)

type about struct {
	Kind string `json:"kind"`
}

// Register sets the starting point of each new publisher and updates the
// filters of the others, which keep their place. The streams must exist.
func (r *Registry) Register(ctx context.Context, publishers ...Publisher) error {
	if len(publishers) == 0 {
		return nil
	}
	decisions, err := r.js.Stream(ctx, r.namespace.DecisionStream())
	if err != nil {
		return fmt.Errorf("look up the stream %s: %w", r.namespace.DecisionStream(), err)
	}
	bucket := jsapi.Bucket(r.bucketName(), "gavel: publishers' health and parked events", bucketHistory)
	bucket.Replicas = decisions.CachedInfo().Config.Replicas
	bucket.MaxBytes = r.BucketBytes
	bucket.Percent = bucketPercent
	if _, err := bucket.Ensure(ctx, r.js); err != nil {
		return fmt.Errorf("create the bucket %s: %w", r.bucketName(), err)
	}
	// The publishers are registered in parallel, because a process decides nothing until this is done.
	return parallel.Do(ctx, 16, publishers, r.register)
}

func (r *Registry) register(ctx context.Context, p Publisher) error {
	err := r.put(ctx, "about."+p.Name, about{Kind: p.Kind})
	for _, stream := range streams(r.namespace) {
		if err == nil {
			err = r.subscribe(ctx, stream, p)
		}
	}
	if err != nil {
		return fmt.Errorf("register the publisher %s: %w", p.Name, err)
	}
	return nil
}

func (r *Registry) subscribe(ctx context.Context, stream string, p Publisher) error {
	config := jetstream.ConsumerConfig{
		Durable:        consumerPrefix + p.Name,
		FilterSubjects: p.Filter.subjects(r.namespace, stream),
		DeliverPolicy:  jetstream.DeliverNewPolicy,
		AckPolicy:      jetstream.AckExplicitPolicy,
		AckWait:        ackWait,
		MaxAckPending:  2 * maxBacklog,
	}
	if len(config.FilterSubjects) == 0 {
		return r.unsubscribe(ctx, stream, p.Name)
	}
	switch existing, err := r.js.Consumer(ctx, stream, config.Durable); {
	case err == nil:
		have := existing.CachedInfo().Config
		// Skip an update that would change nothing, because even that fails while the cluster has no leader.
		if slices.Equal(have.FilterSubjects, config.FilterSubjects) && have.AckWait == config.AckWait && have.MaxAckPending == config.MaxAckPending {
			return nil
		}
		config.DeliverPolicy = have.DeliverPolicy
	case !errors.Is(err, jetstream.ErrConsumerNotFound):
		return err
	case p.Backfill:
		config.DeliverPolicy = jetstream.DeliverAllPolicy
	}
	return jsapi.PutConsumer(ctx, r.js, stream, config)
}

func (r *Registry) unsubscribe(ctx context.Context, stream, name string) error {
	if err := r.js.DeleteConsumer(ctx, stream, consumerPrefix+name); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	return nil
}

// Remove forgets a publisher's place and its parked events, so that it no
// longer holds back retention. One that is still configured starts afresh.
func (r *Registry) Remove(ctx context.Context, name string) error {
	if _, err := r.describe(ctx, name); err != nil {
		return err
	}
	for _, stream := range streams(r.namespace) {
		if err := r.unsubscribe(ctx, stream, name); err != nil {
			return err
		}
	}
	return r.erase(ctx, parkedKeys(name), commandKey(name), "health."+name, "about."+name)
}

// names lists the registered publishers, in order.
func (r *Registry) names(ctx context.Context) ([]string, error) {
	keys, err := r.keys(ctx, "about.*")
	return lists.Map(keys, func(key string) string { return strings.TrimPrefix(key, "about.") }), err
}

func (r *Registry) describe(ctx context.Context, name string) (about, error) {
	var described about
	// An invalid name could hold a subject wildcard.
	if CheckName(name) == nil {
		if revision, err := r.get(ctx, "about."+name, &described); revision > 0 || err != nil {
			return described, err
		}
	}
	return described, fmt.Errorf("%w: %q", ErrUnknown, name)
}
