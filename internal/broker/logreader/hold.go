package logreader

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/gateway"
	"github.com/gavel/gavel/internal/lib/retry"
)

// A hold is a marker that pauses retention. It is a consumer whose filter matches no message, so making one needs only the right to read the stream.
const (
	holdPrefix = "hold-"
	holdLapse  = time.Minute
)

// Hold asks retention to remove nothing until release is called. If this process dies, the hold expires after a minute.
func (s *Stream) Hold(ctx context.Context, unusedSubject string) (release func(), err error) {
	config := jetstream.ConsumerConfig{
		Name: holdPrefix + rand.Text(), Description: "An audit or a backup is reading; retention waits",
		FilterSubject: unusedSubject, DeliverPolicy: jetstream.DeliverNewPolicy, AckPolicy: jetstream.AckNonePolicy,
		MemoryStorage: true, InactiveThreshold: holdLapse,
	}
	renew := func(ctx context.Context) error {
		consumer, err := s.createConsumer(ctx, config)
		if err == nil {
			_, err = consumer.FetchNoWait(1)
		}
		return err
	}
	if err := renew(ctx); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for retry.Sleep(ctx, holdLapse/6) == nil {
			_ = renew(ctx) // The next renewal may work.
		}
	})
	return func() {
		stop()
		renewing.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = s.js.DeleteConsumer(ctx, s.name, config.Name) // If this fails, the hold lapses.
	}, nil
}

// Held reports whether anyone has a Hold.
func (s *Stream) Held(ctx context.Context) (held bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	stream, err := s.js.Stream(ctx, s.name)
	if err != nil {
		return false, err
	}
	names := stream.ConsumerNames(ctx)
	for name := range names.Name() {
		held = held || strings.HasPrefix(gateway.GivenName(name), holdPrefix)
	}
	return held, names.Err()
}
