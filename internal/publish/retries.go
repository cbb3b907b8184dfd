package publish

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/lists"
)

// retries delivers parked events when an operator asks for them to be retried.
func (run *runner) retries(ctx context.Context) error {
	bucket, err := run.registry.js.KeyValue(ctx, run.registry.bucketName())
	if err != nil {
		return err
	}
	watcher, err := bucket.Watch(ctx, parkedKeys(run.Name), jetstream.IgnoreDeletes())
	if err != nil {
		return err
	}
	defer func() { _ = watcher.Stop() }()
	for {
		asked, err := gather(ctx, watcher.Updates())
		if err == nil {
			err = run.retry(ctx, asked)
		}
		if err != nil {
			return err
		}
	}
}

// gather waits for requests to retry, and returns those that come close together, so that they can share a digest.
func gather(ctx context.Context, updates <-chan jetstream.KeyValueEntry) ([]Parked, error) {
	const pause, most = 100 * time.Millisecond, 200
	var asked []Parked
	var quiet <-chan time.Time
	for len(asked) < most {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-quiet:
			return asked, nil
		case entry, open := <-updates:
			if !open {
				return nil, errors.New("the watch on parked events ended")
			}
			var parked Parked
			if entry != nil && json.Unmarshal(entry.Value(), &parked) == nil && parked.Retrying {
				asked = append(asked, parked)
				quiet = time.After(pause)
			}
		}
	}
	return asked, nil
}

func (run *runner) retry(ctx context.Context, asked []Parked) error {
	var backlog []Message
	seen := map[place]bool{}
	for _, parked := range asked {
		if seen[parked.place()] {
			continue
		}
		seen[parked.place()] = true
		message, readable, err := run.load(ctx, parked)
		if err != nil {
			return err
		}
		if readable {
			backlog = append(backlog, message)
		}
	}
	return run.send(ctx, backlog, func(group []Message, delivered bool) error {
		if !delivered {
			return nil
		}
		keys := lists.Map(group, func(message Message) string { return parkedKey(run.Name, message.place) })
		return run.registry.erase(ctx, keys...)
	})
}

func (run *runner) load(ctx context.Context, parked Parked) (message Message, readable bool, err error) {
	stored, err := logreader.Open(run.registry.js, parked.Stream).Get(ctx, parked.Sequence)
	if errors.Is(err, logreader.ErrNotFound) {
		return Message{}, false, run.registry.park(ctx, run.Name, Message{place: parked.place(), retried: true}, "the event is no longer in its stream; discard it")
	}
	if err != nil {
		return Message{}, false, err
	}
	return run.read(ctx, parked.place(), stored.Subject, stored.Body, true)
}

// stillWanted leaves out each retried event that has been delivered, discarded or parked again since it was asked for,
// and each event that has been erased while it waited.
func (run *runner) stillWanted(ctx context.Context, group []Message) ([]Message, error) {
	var wanted []Message
	for _, message := range group {
		if message.retried {
			var parked Parked
			if _, err := run.registry.get(ctx, parkedKey(run.Name, message.place), &parked); err != nil {
				return nil, err
			}
			if !parked.Retrying {
				continue
			}
		}
		stored, err := run.registry.isStored(ctx, &message)
		if err != nil {
			return nil, err
		}
		if stored {
			wanted = append(wanted, message)
		}
	}
	return wanted, nil
}
