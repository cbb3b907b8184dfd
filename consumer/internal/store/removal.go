package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/gavel/gavel/internal/broker/denial"
)

// Places says where related reviews are stored. Each message is deleted by its
// sequence, which is never used again, so a deletion that is repeated or late can hit nothing else.
type Places struct {
	Records   []RecordRef `json:"records,omitempty"`
	Log       []uint64    `json:"log,omitempty"`
	Decisions []uint64    `json:"decisions,omitempty"`
	Notices   []uint64    `json:"notices,omitempty"`
	// Pipelines has the pipeline of each of the Decisions, so that removed decisions can be counted by pipeline.
	Pipelines []string `json:"pipelines,omitempty"`
}

// RecordRef names a value in the bucket, and every earlier value of its key. A Revision of 0 names them all.
type RecordRef struct {
	Subject  string `json:"subject"`
	Revision uint64 `json:"revision"`
}

// Add appends other places.
func (p *Places) Add(more Places) {
	p.Records = append(p.Records, more.Records...)
	p.Log = append(p.Log, more.Log...)
	p.Decisions = append(p.Decisions, more.Decisions...)
	p.Notices = append(p.Notices, more.Notices...)
	p.Pipelines = append(p.Pipelines, more.Pipelines...)
}

// Removal is a set of messages that retention deletes together. It is announced in the log before it starts, and the
// announcement is deleted when it is done. The four streams cannot change atomically, so the announcement stands in for
// that: a new owner finishes the removal before it reads the log, and an audit skips the messages that it lists.
type Removal struct {
	Places
	// Run is the removal's id.
	Run string
	// parts are the log sequences of the announcement's messages. expected is how many a complete announcement has.
	parts    []uint64
	expected int
}

// removalPart is one message of an announcement. It has no JSON member named format, so the core ignores it.
type removalPart struct {
	Run   string `json:"run"`
	Parts int    `json:"parts"`
	Places
}

// removalSubject is outside the partition's filter, so that no worker waits for a message that is about to be withdrawn.
func (l Layout) removalSubject(partition int) string {
	return fmt.Sprintf("%s.log.r%d.removal", l.NS, partition)
}

// Announce writes a removal to the log, in as many messages as it takes. After a failure, another call writes the rest.
func (s Store) Announce(ctx context.Context, partition int, r *Removal) error {
	denials := denial.Watch(s.JS.Conn())
	const most = 200 // A message of 64 KiB has room for this many of each kind.
	r.expected = (max(len(r.Records), len(r.Log), len(r.Decisions), len(r.Notices)) + most - 1) / most
	for i := len(r.parts); i < r.expected; i++ {
		share := Places{page(r.Records, i, most), page(r.Log, i, most), page(r.Decisions, i, most), page(r.Notices, i, most), page(r.Pipelines, i, most)}
		body, err := json.Marshal(removalPart{r.Run, r.expected, share})
		if err != nil {
			return err
		}
		ack, err := s.JS.Publish(ctx, s.removalSubject(partition), body)
		if err != nil {
			return Explain("announce a removal", denials.Explain(err))
		}
		r.parts = append(r.parts, ack.Sequence)
	}
	return nil
}

func page[T any](all []T, number, size int) []T {
	return all[min(number*size, len(all)):min((number+1)*size, len(all))]
}

// Removals returns every partition's announced removals.
func (s Store) Removals(ctx context.Context) ([]*Removal, error) {
	return s.removalsOn(ctx, s.everyPipeline("removal"))
}

func (s Store) removalsOn(ctx context.Context, subject string) (all []*Removal, err error) {
	for entry, err := range s.Log.ToEnd(ctx, subject, 1) {
		if err != nil {
			return nil, err
		}
		var part removalPart
		_ = json.Unmarshal(entry.Body, &part) // An unreadable message never counts as Whole, so it is just deleted.
		i := slices.IndexFunc(all, func(r *Removal) bool { return r.Run == part.Run })
		if i < 0 {
			i = len(all)
			all = append(all, &Removal{Run: part.Run, expected: part.Parts})
		}
		all[i].Add(part.Places)
		all[i].parts = append(all[i].parts, entry.Sequence)
	}
	return all, nil
}

// HasRemovals reports whether a partition has a removal that is announced and not yet withdrawn.
func (s Store) HasRemovals(ctx context.Context, partition int) (bool, error) {
	last, err := s.Log.SequenceOfLast(ctx, s.removalSubject(partition))
	return last != 0, err
}

// Whole reports whether every part of the announcement is in the log.
func (r *Removal) Whole() bool { return r.Run != "" && len(r.parts) == r.expected }

// FinishRemovals finishes or withdraws each removal that an earlier owner announced. The checkpoint says
// whether it was confirmed. If the checkpoint was lost, the log shows whether the removal had begun.
func (s Store) FinishRemovals(ctx context.Context, partition int, from Checkpoint) error {
	all, err := s.removalsOn(ctx, s.removalSubject(partition))
	if err != nil {
		return err
	}
	for _, r := range all {
		begun := r.Run == from.Removal
		if from.Position == 0 && len(r.Log) > 0 {
			untouched, err := s.Log.Has(ctx, r.Log[0])
			if err != nil {
				return err
			}
			begun = !untouched
		}
		if begun && r.Whole() {
			err = s.Finish(ctx, r)
		} else {
			err = s.Withdraw(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Finish deletes what a removal lists. The records go first, so that nobody looks a review up and finds half of it.
func (s Store) Finish(ctx context.Context, r *Removal) error {
	if err := s.purge(ctx, r.Records...); err != nil {
		return err
	}
	// The first entry goes alone, because FinishRemovals takes its absence as the sign that the removal has begun.
	first := min(len(r.Log), 1)
	if err := s.delete(ctx, s.Log, r.Log[:first]...); err != nil {
		return err
	}
	if err := s.delete(ctx, s.Log, r.Log[first:]...); err != nil {
		return err
	}
	if err := s.delete(ctx, s.Notices, r.Notices...); err != nil {
		return err
	}
	// Update the count of removed decisions here: the deletions above have made room for it, and it must be stored before the decisions go.
	if err := s.account(ctx, r); err != nil {
		return err
	}
	if err := s.delete(ctx, s.Decisions, r.Decisions...); err != nil {
		return err
	}
	return s.Withdraw(ctx, r)
}

// Withdraw deletes a removal's announcement.
func (s Store) Withdraw(ctx context.Context, r *Removal) error {
	return s.delete(ctx, s.Log, r.parts...)
}
