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

	"github.com/gavel/gavel/client"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

const (
	// lanes is how many verdicts are in flight. One item's all take the same lane, and so keep their order.
	lanes = 128
	// patience is how long one verdict waits for its receipt.
	patience = time.Minute
)

// ReviewID is the id of an item's review in a batch.
func ReviewID(batch, item string) string { return batch + "/" + item }

// Item undoes ReviewID. A review that joined under another kind of id is its own item.
func Item(batch, review string) string { return strings.TrimPrefix(review, batch+"/") }

// Counts says what became of the rows so far.
type Counts struct {
	Accepted   int `json:"accepted"`
	Duplicates int `json:"duplicates"`
	// Refused includes the rows that could not be read.
	Refused int `json:"refused"`
}

// Upload sends rows to one batch. Sending the same rows again changes nothing.
type Upload struct {
	Client          *client.Client
	Pipeline, Batch string
	// Done is told of each row, with its refusal if it has one. Calls do not overlap.
	Done func(place importer.Place, counts Counts, refusal error)

	mu     sync.Mutex
	counts Counts
	// repeats counts the rows with the same content, so that a judge who goes back to an earlier verdict is not a duplicate.
	repeats map[[12]byte]int
}

type parcel struct {
	place  importer.Place
	sender string
	event  events.Event
}

// Send returns once every row is confirmed. It stops at an error that is no one row's fault.
func (u *Upload) Send(ctx context.Context, rows iter.Seq2[importer.Row, error]) (Counts, error) {
	group, ctx := errgroup.WithContext(ctx)
	queues := make([]chan parcel, lanes)
	for i := range queues {
		queues[i] = make(chan parcel, 8)
		group.Go(func() error { return u.deliver(ctx, queues[i]) })
	}
	seed := maphash.MakeSeed()
	for row, err := range rows {
		var p parcel
		if err == nil {
			p, err = u.pack(row)
		}
		if err != nil {
			u.note(row.Place, events.Refused, err)
			continue
		}
		select {
		case queues[maphash.String(seed, row.Item)%lanes] <- p:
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

// pack gives the event an id that follows from its content.
func (u *Upload) pack(row importer.Row) (parcel, error) {
	row.Verdict.Batch = u.Batch
	event, err := events.New("urn:gavel:batch", "", ReviewID(u.Batch, row.Item), &row.Verdict)
	if err != nil {
		return parcel{}, row.Place.Errorf("%w", err)
	}
	sum := sha256.Sum256(append([]byte(event.Subject+"\x00"), event.Data...))
	content := [12]byte(sum[:12])
	if u.repeats == nil {
		u.repeats = map[[12]byte]int{}
	}
	event.ID = fmt.Sprintf("%x-%d", content, u.repeats[content])
	u.repeats[content]++
	return parcel{row.Place, row.Verdict.Judge, event}, nil
}

func (u *Upload) deliver(ctx context.Context, queue <-chan parcel) error {
	for p := range queue {
		once, cancel := context.WithTimeout(ctx, patience)
		receipt, err := u.Client.Send(once, u.Pipeline, p.sender, p.event)
		cancel()
		refusal, refused := errors.AsType[*events.Refusal](err)
		switch {
		case refused && refusal.Code == events.NotOpen, !refused && err != nil:
			return errors.Join(ctx.Err(), err)
		case refused:
			u.note(p.place, events.Refused, p.place.Errorf("refused (%s): %w", refusal.Code, err))
		default:
			u.note(p.place, receipt.Effect, nil)
		}
	}
	return nil
}

func (u *Upload) note(place importer.Place, effect events.Effect, refusal error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch effect {
	case events.Refused:
		u.counts.Refused++
	case events.Duplicate:
		u.counts.Duplicates++
	default:
		u.counts.Accepted++
	}
	if u.Done != nil {
		u.Done(place, u.counts, refusal)
	}
}
