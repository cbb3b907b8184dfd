package jsapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/dustin/go-humanize"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/lib/retry"
)

// assumedStorage is the total to divide among the streams if an account requires stream sizes but has no storage limit.
const assumedStorage = 1 << 30

// spreadTime is how long the servers of a cluster may take to learn of a new stream.
const spreadTime = 10 * time.Second

// Stream is a stream that must exist. Where its Replicas or MaxBytes is zero, an existing stream keeps its own.
type Stream struct {
	jetstream.StreamConfig
	// Percent is its share of the account's storage, if the account demands a size and MaxBytes is zero.
	Percent int64

	// bucket is set for the stream behind a key-value bucket. See Bucket.
	bucket string
}

// Ensure creates the stream if it is missing, within the account's limits, and returns its configuration.
// In an existing stream it changes only the replicas, the size and a history that is too short, so an operator's other changes stay.
func (s Stream) Ensure(ctx context.Context, js jetstream.JetStream) (jetstream.StreamConfig, error) {
	stream, err := js.Stream(ctx, s.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = s.create(ctx, js)
	}
	if err != nil {
		return jetstream.StreamConfig{}, err
	}
	return s.update(ctx, js, stream.CachedInfo())
}

// create creates the stream and looks it up. It looks even if creating failed, because another worker may have just created
// it and used up a limit. It retries the look-up, because a server of a cluster can briefly deny that a new stream exists.
func (s Stream) create(ctx context.Context, js jetstream.JetStream) (stream jetstream.Stream, err error) {
	refused := s.put(ctx, js, s.StreamConfig, func(config jetstream.StreamConfig) error {
		if s.bucket != "" {
			return createBucket(ctx, js, s.bucket, config)
		}
		_, err := js.CreateStream(ctx, config)
		return err
	})
	exists := refused == nil || errors.Is(refused, jetstream.ErrStreamNameAlreadyInUse)
	notKnownYet := func(err error) bool { return exists && errors.Is(err, jetstream.ErrStreamNotFound) }
	err = retry.While(ctx, notKnownYet, retry.Doubling(10*time.Millisecond, time.Second), func() (err error) {
		stream, err = js.Stream(ctx, s.Name)
		return err
	}, backoff.WithMaxElapsedTime(spreadTime))
	if err != nil && !exists {
		return nil, refused
	}
	return stream, err
}

func (s Stream) update(ctx context.Context, js jetstream.JetStream, info *jetstream.StreamInfo) (jetstream.StreamConfig, error) {
	have := info.Config
	want := have
	want.Replicas = cmp.Or(s.Replicas, have.Replicas)
	want.MaxBytes = cmp.Or(s.MaxBytes, have.MaxBytes)
	if s.MaxMsgsPerSubject > max(have.MaxMsgsPerSubject, 0) {
		want.MaxMsgsPerSubject = s.MaxMsgsPerSubject
	}
	if want.Replicas == have.Replicas && want.MaxBytes == have.MaxBytes && want.MaxMsgsPerSubject == have.MaxMsgsPerSubject {
		return have, nil
	}
	// Refuse a size so small that the server would delete the oldest messages. The extra eighth allows for writes in the meantime.
	shrinks := want.MaxBytes > 0 && (have.MaxBytes <= 0 || want.MaxBytes < have.MaxBytes)
	if least := info.State.Bytes + info.State.Bytes/8; shrinks && uint64(want.MaxBytes) < least {
		return have, fmt.Errorf("it holds %s, so a smaller size could delete events; give it more than %s in storage.max_bytes",
			humanize.IBytes(info.State.Bytes), humanize.IBytes(least))
	}
	err := s.put(ctx, js, want, func(config jetstream.StreamConfig) error {
		_, err := js.UpdateStream(ctx, config)
		return err
	})
	if err != nil {
		return have, fmt.Errorf("change its replicas or its size: %w", err)
	}
	return want, nil
}

// put calls write. If an account limit refuses the stream, it fits the configuration to the limits and calls write
// again. It looks the limits up only then, so that credentials on other accounts do not need that permission.
func (s Stream) put(ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig, write func(jetstream.StreamConfig) error) error {
	refused := write(config)
	if !slices.Contains([]jetstream.ErrorCode{tooManyConsumers, sizeRequired}, Code(refused)) {
		return NameLimit(refused)
	}
	account, err := js.AccountInfo(ctx)
	if err != nil {
		return NameLimit(refused)
	}
	replicas := int64(max(config.Replicas, 1))
	limits := account.Limits
	storage := limits.MaxStore / replicas
	if tier, ok := account.Tiers[fmt.Sprint("R", replicas)]; ok {
		limits = tier.Limits
		storage = limits.MaxStore // A tier's limit counts one replica.
	}
	config.MaxConsumers = within(config.MaxConsumers, limits.MaxConsumers)
	if limits.MaxBytesRequired && config.MaxBytes <= 0 {
		if storage <= 0 {
			storage = assumedStorage
		}
		config.MaxBytes = within(storage/100*s.Percent, limits.StoreMaxStreamBytes)
	}
	return NameLimit(write(config))
}
