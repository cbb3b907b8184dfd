// Package batch streams verdicts into a batch, and sums up a batch that has ended.
package batch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/submit"
)

const (
	// senders is how many verdicts are in flight. All the verdicts on an item go to one sender, which keeps their order.
	senders        = 128
	receiptTimeout = time.Minute
)

// ReviewID is the id of an item's review in a batch.
func ReviewID(batch, item string) string { return batch + "/" + item }

// Item is the reverse of ReviewID. A review id of any other form is returned as it is.
func Item(batch, review string) string { return strings.TrimPrefix(review, batch+"/") }

// Counts says what became of the rows so far.
type Counts struct {
	Accepted   int `json:"accepted"`
	Duplicates int `json:"duplicates"`
	// Refused includes the rows that could not be read.
	Refused int `json:"refused"`
	// Unneeded are the verdicts that came after an earlier stage had settled their review.
	Unneeded int `json:"unneeded,omitzero"`
}

// Upload sends rows to one batch. Sending the same rows again changes nothing.
type Upload struct {
	Client          submit.Service
	Pipeline, Batch string
	// Done is called for each row, with its refusal if it has one. Calls do not overlap.
	Done func(place importer.Place, counts Counts, refusal error)

	mu     sync.Mutex
	counts Counts
	// repeats counts the rows seen with each content. The count goes in the event's id, so that going back to an earlier verdict is no duplicate.
	repeats map[[12]byte]int
}

type message struct {
	place  importer.Place
	sender string
	event  events.Event
}

// Send returns once every row is confirmed. A refused row is counted; any other error stops the upload.
func (u *Upload) Send(ctx context.Context, rows iter.Seq2[importer.Row, error]) (Counts, error) {
	group, ctx := errgroup.WithContext(ctx)
	queues := make([]chan message, senders)
	for i := range queues {
		queues[i] = make(chan message, 8)
		group.Go(func() error { return u.deliver(ctx, queues[i]) })
	}
	seed := maphash.MakeSeed()
	for row, err := range rows {
		var m message
		if err == nil {
			m, err = u.encode(row)
		}
		if err != nil {
			u.record(row.Place, events.Refused, err)
			continue
		}
		select {
		case queues[maphash.String(seed, row.Item)%senders] <- m:
			continue
		case <-ctx.Done():
		}
		group.Go(ctx.Err)
		break
	}
	for _, queue := range queues {
		close(queue)
	}
	err := group.Wait()
	return u.counts, err
}

// encode derives the event's id from its content, so that sending a file again changes nothing.
func (u *Upload) encode(row importer.Row) (message, error) {
	row.Verdict.Batch = u.Batch
	event, err := events.New("urn:gavel:batch", "", ReviewID(u.Batch, row.Item), &row.Verdict)
	if err != nil {
		return message{}, row.Place.Errorf("%w", err)
	}
	sum := sha256.Sum256(append([]byte(event.Subject+"\x00"), event.Data...))
	content := [12]byte(sum[:12])
	if u.repeats == nil {
		u.repeats = map[[12]byte]int{}
	}
	event.ID = fmt.Sprintf("%x-%d", content, u.repeats[content])
	u.repeats[content]++
	return message{row.Place, row.Verdict.Judge, event}, nil
}

func (u *Upload) deliver(ctx context.Context, queue <-chan message) error {
	for m := range queue {
		limited, cancel := context.WithTimeout(ctx, receiptTimeout)
		receipt, err := u.Client.Send(limited, u.Pipeline, m.sender, m.event)
		cancel()
		refusal, refused := errors.AsType[*events.Refusal](err)
		switch {
		case refused && refusal.Code == events.NotOpen, !refused && err != nil:
			return errors.Join(ctx.Err(), err)
		case refused:
			u.record(m.place, events.Refused, m.place.Errorf("refused (%s): %w", refusal.Code, err))
		default:
			u.record(m.place, receipt.Effect, nil)
		}
	}
	return nil
}

func (u *Upload) record(place importer.Place, effect events.Effect, refusal error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch effect {
	case events.Refused:
		u.counts.Refused++
	case events.Duplicate:
		u.counts.Duplicates++
	case events.Unneeded:
		u.counts.Unneeded++
	default:
		u.counts.Accepted++
	}
	if u.Done != nil {
		u.Done(place, u.counts, refusal)
	}
}
