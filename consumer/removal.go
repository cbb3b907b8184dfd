package consumer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// remains is where a family is stored. Each is deleted by its place, which is
// never used again, so a deletion that is repeated or late can hit nothing else.
type remains struct {
	Records   []doomedRecord `json:"records,omitempty"`
	Log       []uint64       `json:"log,omitempty"`
	Decisions []uint64       `json:"decisions,omitempty"`
	Notices   []uint64       `json:"notices,omitempty"`
}

type doomedRecord struct {
	Subject  string `json:"subject"`
	Revision uint64 `json:"revision"`
}

func (r *remains) add(more remains) {
	r.Records, r.Log = append(r.Records, more.Records...), append(r.Log, more.Log...)
	r.Decisions, r.Notices = append(r.Decisions, more.Decisions...), append(r.Notices, more.Notices...)
}

// removal is announced in the log before it starts, and withdrawn when it is
// done. Four streams cannot change together, so this is what makes it whole: a
// new owner finishes it before it reads the log, and an audit skips what it lists.
type removal struct {
	remains
	run string
	// parts are the announcement's sequences. It is whole if there are as many as expected.
	parts    []uint64
	expected int
}

// removalPart has no member named format, so the core reads it as nothing.
type removalPart struct {
	Run   string `json:"run"`
	Parts int    `json:"parts"`
	remains
}

// removalSubject is outside the partition's filter: no worker waits for a message that is about to be withdrawn.
func (l layout) removalSubject(partition int) string {
	return fmt.Sprintf("%s.log.r%d.removal", l.ns, partition)
}

func (s store) announce(ctx context.Context, partition int, r *removal) error {
	denials := denial.Watch(s.js.Conn())
	const most = 200 // of each, which fits a message of 64 KiB
	r.expected = (max(len(r.Records), len(r.Log), len(r.Decisions), len(r.Notices)) + most - 1) / most
	for i := range r.expected {
		share := remains{page(r.Records, i, most), page(r.Log, i, most), page(r.Decisions, i, most), page(r.Notices, i, most)}
		body, err := json.Marshal(removalPart{r.run, r.expected, share})
		if err != nil {
			return err
		}
		ack, err := s.js.Publish(ctx, s.removalSubject(partition), body)
		if err != nil {
			return explain("announce a removal", denials.Explain(err))
		}
		r.parts = append(r.parts, ack.Sequence)
	}
	return nil
}

func page[T any](all []T, number, size int) []T {
	return all[min(number*size, len(all)):min((number+1)*size, len(all))]
}

// removals returns those that are announced on a subject or a filter.
func (s store) removals(ctx context.Context, subject string) (all []*removal, err error) {
	last, err := s.log.Last(ctx, subject)
	if err != nil {
		return nil, ignoreNotFound(err)
	}
	for entry, err := range s.log.Through(ctx, subject, 1, last.Sequence) {
		if err != nil {
			return nil, err
		}
		var part removalPart
		_ = json.Unmarshal(entry.Body, &part) // junk is never whole, and so is only withdrawn
		i := slices.IndexFunc(all, func(r *removal) bool { return r.run == part.Run })
		if i < 0 {
			i, all = len(all), append(all, &removal{run: part.Run, expected: part.Parts})
		}
		all[i].add(part.remains)
		all[i].parts = append(all[i].parts, entry.Sequence)
	}
	return all, nil
}

func (r *removal) whole() bool { return r.run != "" && len(r.parts) == r.expected }

// finishRemovals settles what an earlier owner announced. The checkpoint says
// whether it was confirmed. If that was lost, the log shows whether it had begun.
func (p *partition) finishRemovals(ctx context.Context, from checkpoint) error {
	p.sweeping.confirmed = from.Removal
	all, err := p.removals(ctx, p.removalSubject(p.number))
	if err != nil {
		return err
	}
	for _, r := range all {
		begun := r.run == from.Removal
		if from.Position == 0 && len(r.Log) > 0 {
			_, err := p.log.Get(ctx, r.Log[0])
			if begun = err != nil; ignoreNotFound(err) != nil {
				return err
			}
		}
		if begun && r.whole() {
			err = p.finish(ctx, r)
		} else {
			err = p.withdraw(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finish deletes the records first, so that nobody looks a review up and finds half of it.
func (s store) finish(ctx context.Context, r *removal) error {
	denials := denial.Watch(s.js.Conn())
	bucket, err := s.js.Stream(ctx, s.bucketStream())
	if err != nil {
		return err
	}
	if _, err := fetchAll(ctx, r.Records, func(ctx context.Context, record doomedRecord) (struct{}, error) {
		return struct{}{}, record.purge(ctx, bucket)
	}); err != nil {
		return explain("remove a record from the bucket", denials.Explain(err))
	}
	first := min(len(r.Log), 1)
	for _, step := range []struct {
		stream    string
		sequences []uint64
	}{{s.ns.LogStream(), r.Log[:first]}, {s.ns.LogStream(), r.Log[first:]}, {s.ns.DecisionStream(), r.Decisions}, {s.ns.NoticeStream(), r.Notices}} {
		if err := s.delete(ctx, step.stream, step.sequences); err != nil {
			return err
		}
	}
	return s.withdraw(ctx, r)
}

func (s store) withdraw(ctx context.Context, r *removal) error {
	return s.delete(ctx, s.ns.LogStream(), r.parts)
}

func (s store) delete(ctx context.Context, name string, sequences []uint64) error {
	denials := denial.Watch(s.js.Conn())
	if len(sequences) == 0 {
		return nil
	}
	stream, err := s.js.Stream(ctx, name)
	if err == nil {
		_, err = fetchAll(ctx, sequences, func(ctx context.Context, sequence uint64) (none struct{}, err error) {
			if err = stream.DeleteMsg(ctx, sequence); err == nil {
				return none, nil
			}
			// The server has several errors for a message that is already gone.
			if _, there := logreader.Open(s.js, name).Get(ctx, sequence); errors.Is(there, logreader.ErrNotFound) {
				return none, nil
			}
			return none, err
		})
	}
	if err != nil {
		return explain("delete from the stream "+name, denials.Explain(err))
	}
	return nil
}

// checkDeletable keeps a removal from starting that could not be finished.
func (s store) checkDeletable(ctx context.Context) error {
	denials := denial.Watch(s.js.Conn())
	for _, name := range []string{s.ns.LogStream(), s.ns.DecisionStream(), s.ns.NoticeStream(), s.bucketStream()} {
		stream, err := s.js.Stream(ctx, name)
		if err != nil {
			return explain("read the stream "+name, denials.Explain(err))
		}
		config := stream.CachedInfo().Config
		denied := config.DenyDelete
		if name == s.bucketStream() {
			denied, err = config.DenyPurge, stream.Purge(ctx, jetstream.WithPurgeSubject(s.bucketSubject(s.partitions+1, "none")))
		} else if err = stream.DeleteMsg(ctx, math.MaxInt64); errors.Is(err, jetstream.ErrMsgDeleteUnsuccessful) {
			err = nil // the server has answered
		}
		if denied {
			return fmt.Errorf("the stream %s forbids deleting; take the retention setting out", name)
		}
		if err != nil {
			return explain("delete from the stream "+name, denials.Explain(err))
		}
	}
	return nil
}
