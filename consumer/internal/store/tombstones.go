package store

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/broker/denial"
	"github.com/gavel/gavel/internal/broker/logreader"
	"github.com/gavel/gavel/internal/lib/signing"
)

// The last token of the subjects of tombstones and of retention's accounts.
const (
	tombstoneToken = "erasure"
	accountToken   = "account"
)

// pipelineSubject is outside every partition, so retention never removes what is on it.
func (l Layout) pipelineSubject(pipeline, token string) string {
	return fmt.Sprintf("%s.log.p-%s.%s", l.NS, pipeline, token)
}

// IsAbout reports whether a subject is that of a pipeline's tombstones or account.
func (l Layout) IsAbout(subject, pipeline string) bool {
	return subject == l.pipelineSubject(pipeline, tombstoneToken) || subject == l.pipelineSubject(pipeline, accountToken)
}

func (l Layout) everyPipeline(token string) string { return l.NS.String() + ".log.*." + token }

// Tombstones returns a partition's tombstones that come after a sequence, in order, and how far it has read.
func (s Store) Tombstones(ctx context.Context, partition int, after uint64) (found []*aggregate.Tombstone, read uint64, err error) {
	read = after
	for entry, err := range s.Log.ToEnd(ctx, s.everyPipeline(tombstoneToken), after+1) {
		if err != nil {
			return nil, after, err
		}
		read = entry.Sequence
		if t := aggregate.ReadTombstone(aggregate.Entry(entry)); t != nil && s.PartitionOf(t.Pipeline) == partition {
			found = append(found, t)
		}
	}
	return found, read, nil
}

// PutTombstone appends a tombstone to the log, and gives it its sequence. From then on the erasure cannot be taken back.
func (s Store) PutTombstone(ctx context.Context, t *aggregate.Tombstone) error {
	body, err := t.Body()
	if err != nil {
		return err
	}
	t.Sequence, err = s.putSigned(ctx, &nats.Msg{Subject: s.pipelineSubject(t.Pipeline, tombstoneToken), Header: nats.Header{}, Data: body})
	return err
}

// Erased returns the notice that a review's erasure is complete, or nil.
func (s Store) Erased(ctx context.Context, key aggregate.Key) (*events.Erased, error) {
	entry, err := s.Notices.Last(ctx, s.NS.Amended(key.Pipeline, key.Review))
	if err != nil {
		return nil, logreader.IgnoreNotFound(err)
	}
	return ReadErased(entry), nil
}

// ReadErased reads a notice of erasure. It returns nil for a notice of any other type.
func ReadErased(entry logreader.Entry) *events.Erased {
	var event events.Event
	erased := new(events.Erased)
	if event.UnmarshalJSON(entry.Body) != nil || event.DataAs(erased) != nil {
		return nil //nolint:nilerr // such a notice is of another type
	}
	return erased
}

// AnnounceErasure writes a notice for each erased review that has none yet. The first review's comes last, and marks the erasure as complete.
func (s Store) AnnounceErasure(ctx context.Context, t *aggregate.Tombstone) error {
	for i := range slices.Backward(t.Reviews) {
		notice := t.Notice(i)
		stored, err := s.Erased(ctx, notice.Key)
		if err != nil {
			return err
		}
		if stored != nil {
			continue
		}
		event, err := notice.Event()
		if err != nil {
			return err
		}
		header := nats.Header{"Content-Type": {events.ContentType}, jetstream.MsgIDHeader: {notice.ID}}
		if _, err := s.putSigned(ctx, &nats.Msg{Subject: notice.Subject(s.NS), Header: header, Data: event.AppendJSON(nil)}); err != nil {
			return err
		}
	}
	return nil
}

// putSigned stores a message, with a signature if the store has a key, and returns its sequence.
func (s Store) putSigned(ctx context.Context, msg *nats.Msg) (uint64, error) {
	if s.Key != nil {
		msg.Header.Set(signing.Header, signing.Sign(s.Key, signing.Message(msg.Subject, msg.Data)))
	}
	denials := denial.Watch(s.JS.Conn())
	ack, err := s.JS.PublishMsg(ctx, msg)
	if err != nil {
		return 0, Explain("store "+msg.Subject, denials.Explain(err))
	}
	return ack.Sequence, nil
}

// signedAlike reports whether a message has a valid signature from this store's key, or is unsigned if the store has no key.
func (s Store) signedAlike(entry logreader.Entry) bool {
	signature := nats.Header(entry.Header).Get(signing.Header)
	if s.Key == nil {
		return signature == ""
	}
	public, _ := s.Key.Public().(ed25519.PublicKey)
	return signing.Trust{public}.Verify(signature, signing.Message(entry.Subject, entry.Body)) == nil
}
