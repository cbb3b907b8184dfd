package consumer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer/internal/retention"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/lib/retry"
)

// eraser answers one partition's requests to erase, one at a time. It runs in its own goroutine, and touches the
// partition's state only through Sweeper.InLoop.
type eraser struct {
	p *partition
	// inherited are the tombstones whose erasure an earlier owner may have left incomplete.
	inherited []*aggregate.Tombstone
	// read is the log sequence up to which the eraser has looked for tombstones.
	read uint64
}

// run works until ctx ends, or until the partition must be taken over again.
func (e *eraser) run(ctx context.Context, requests <-chan *nats.Msg) error {
	for _, t := range e.inherited {
		if done, _ := e.p.Erased(ctx, t.Keys()[0]); done != nil { // after an error, erase again: that is harmless
			continue
		}
		if err := e.complete(ctx, t); err != nil {
			return err
		}
	}
	checks := time.NewTicker(30 * time.Second)
	defer checks.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-checks.C:
			err = e.checkTombstones(ctx)
		case msg := <-requests:
			err = e.answer(ctx, msg)
		}
		if err != nil {
			return err
		}
	}
}

// listenForErasures subscribes to erase requests for this partition's pipelines. If the queue is full, a request is dropped and its sender retries.
func (p *partition) listenForErasures() (*nats.Subscription, <-chan *nats.Msg, error) {
	requests := make(chan *nats.Msg, 256)
	sub, err := p.JS.Conn().Subscribe(p.NS.String()+".erase.*.*", func(msg *nats.Msg) {
		if p.PartitionOf(strings.Split(msg.Subject, ".")[2]) != p.number {
			return
		}
		select {
		case requests <- msg:
		default:
		}
	})
	return sub, requests, err
}

// checkTombstones fails if the previous owner has written a tombstone since this one took over.
func (e *eraser) checkTombstones(ctx context.Context) error {
	found, read, err := e.p.Tombstones(ctx, e.p.number, e.read)
	if err != nil {
		return nil //nolint:nilerr // the next check covers the same entries, and the main loop reports outages
	}
	e.read = read
	if len(found) == 0 {
		return nil
	}
	return e.p.sweeper.InLoop(ctx, func(retention.Owner) error {
		for _, t := range found {
			if e.p.ledger.Tombstone(t.Keys()[0]) == nil {
				return fmt.Errorf("another worker has written the tombstone at log sequence %d", t.Sequence)
			}
		}
		return nil
	})
}

func (e *eraser) answer(ctx context.Context, msg *nats.Msg) error {
	if err := e.checkTombstones(ctx); err != nil {
		return err
	}
	var reply events.ErasureReply
	t, err := e.erase(ctx, msg)
	refusal, refused := errors.AsType[*events.Refusal](err)
	switch {
	case ctx.Err() != nil:
		return ctx.Err() // the request is sent again, and the next owner answers it
	case refused:
		reply.Refusal = refusal
	case err != nil:
		reply.Failure = err.Error()
	default:
		reply.Erased = lists.Map(t.Reviews, t.Erased)
	}
	body, err := json.Marshal(reply)
	if err == nil {
		_ = msg.Respond(body) // if the reply is lost, the sender asks again
	}
	return err
}

func (e *eraser) erase(ctx context.Context, msg *nats.Msg) (*aggregate.Tombstone, error) {
	tokens := strings.Split(msg.Subject, ".")
	request := events.Erasure{By: strings.TrimSpace(events.Unescape(tokens[3]))}
	if json.Unmarshal(msg.Data, &request) != nil {
		return nil, events.Malformed.Errorf(`the request is not a JSON object such as {"review": "ID", "reason": "TEXT"}`)
	}
	if err := errors.Join(events.CheckPipeline(tokens[2]), request.Check()); err != nil {
		return nil, err
	}
	key := aggregate.Key{Pipeline: tokens[2], Review: request.Review}
	if err := e.checkErasable(ctx, key, request.Expired); err != nil {
		return nil, err
	}
	// Keep retention out, or it and the tombstone could both count the same deleted decision.
	e.p.sweeper.Deleting.Lock()
	defer e.p.sweeper.Deleting.Unlock()
	var t *aggregate.Tombstone
	var refused error
	err := e.p.sweeper.InLoop(ctx, func(retention.Owner) (err error) {
		t, err = e.p.writeTombstone(ctx, key, request)
		if _, ok := errors.AsType[*events.Refusal](err); ok || errors.Is(err, errNoRoomToErase) {
			refused = err
			return nil
		}
		return err
	})
	if err != nil || refused != nil {
		return nil, errors.Join(err, refused)
	}
	return t, e.complete(ctx, t)
}

// checkErasable waits until the loop has committed all that was sent before the request.
// It refuses an id that the log does not have, so that a typing error does not look
// like an erasure, unless the request says that the review has expired.
func (e *eraser) checkErasable(ctx context.Context, key aggregate.Key, expired bool) error {
	p := e.p
	if err := p.CheckDeletable(ctx); err != nil {
		return err
	}
	end, err := p.Log.SequenceOfLast(ctx, p.LogFilter(p.number))
	if err != nil {
		return err
	}
	erased := false
	err = retry.Until(ctx, retry.Every(commitWhenQuiet), func() (committed bool, err error) {
		err = p.sweeper.InLoop(ctx, func(owner retention.Owner) error {
			committed = owner.Progress().Committed >= end
			erased = p.ledger.Tombstone(key) != nil
			return nil
		})
		return committed, err
	})
	if err != nil {
		return err
	}
	record, err := p.Record(ctx, key)
	if err != nil || erased || expired || record.Revision != 0 {
		return err
	}
	refused, err := p.EntriesOf(ctx, []aggregate.Key{key}, end)
	if err == nil && len(refused) == 0 {
		err = events.NotOpen.Errorf("the pipeline %s has nothing of the review %q; check the id and the pipeline. If retention has removed it, erase its archived copies with --expired, or expired=true over HTTP", key.Pipeline, key.Review)
	}
	return err
}

// complete deletes a tombstone's reviews, and then announces that. It tries until it is done or ctx ends.
func (e *eraser) complete(ctx context.Context, t *aggregate.Tombstone) error {
	logger := e.p.worker.config.Logger.With("pipeline", t.Pipeline, "review", t.Reviews[0])
	err := retry.Do(ctx, retry.Doubling(100*time.Millisecond, 5*time.Second), func() error { return e.delete(ctx, t) },
		backoff.WithNotify(func(err error, _ time.Duration) {
			logger.Warn("an erasure is not complete, and will be tried again", "error", err)
		}))
	if err == nil {
		logger.Info("review erased", "by", t.By, "attempts", len(t.Reviews))
	}
	return err
}

func (e *eraser) delete(ctx context.Context, t *aggregate.Tombstone) error {
	p := e.p
	if err := p.PurgeRecords(ctx, t.Keys()...); err != nil {
		return err
	}
	// Wait while an audit or a backup reads the log. An audit that began before the tombstone would mistake the deletions for tampering.
	if err := p.CheckHold(ctx); err != nil {
		return err
	}
	if err := p.EraseContent(ctx, t); err != nil {
		return err
	}
	if erased := p.worker.config.Erased; erased != nil {
		if err := erased(ctx, t.Pipeline, t.Reviews); err != nil {
			return err
		}
	}
	return p.AnnounceErasure(ctx, t)
}
