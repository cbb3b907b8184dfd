package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The reserve is filler in the log. A removal must write before it deletes, so on a full store it
// first deletes some of the reserve. A server accepts the message that crosses its limit, so
// the largest reserve is twice the largest message.
const (
	reservePiece = 8 << 10
	reserveMost  = 2 << 20
	// reserveShare keeps the reserve to an eighth of the rest of the log, so that it does not fill a small store.
	reserveShare = 8
)

// ReserveSubject is where the reserve is. It is outside every partition.
func (l Layout) ReserveSubject() string { return l.NS.String() + ".log.reserve.room" }

// IsFull reports whether a write failed because a stream, the account or the server is at its storage limit.
func IsFull(err error) bool {
	const accountLimit, serverLimit, notStored = 10002, 10023, 10077
	api, ok := errors.AsType[*jetstream.APIError](err)
	if !ok {
		return false
	}
	if api.ErrorCode == notStored {
		return strings.Contains(api.Description, "maximum bytes") || strings.Contains(api.Description, "maximum messages")
	}
	return api.ErrorCode == accountLimit || api.ErrorCode == serverLimit
}

// Now returns the time of the server that leads the log, which is the clock that stamps its entries.
func (s Store) Now(ctx context.Context) (time.Time, error) {
	log, err := s.JS.Stream(ctx, s.NS.LogStream())
	if err != nil {
		return time.Time{}, Explain("read the stream "+s.NS.LogStream(), err)
	}
	return log.CachedInfo().TimeStamp, nil
}

// FillReserve brings the reserve up to its size, as far as there is room.
func (s Store) FillReserve(ctx context.Context) error {
	log, err := s.JS.Stream(ctx, s.NS.LogStream())
	if err != nil {
		return err
	}
	info, err := log.Info(ctx, jetstream.WithSubjectFilter(s.ReserveSubject()))
	if err != nil {
		return err
	}
	have := info.State.Subjects[s.ReserveSubject()]
	rest := info.State.Bytes - min(have*reservePiece, info.State.Bytes)
	want := min(rest/reserveShare, reserveMost) / reservePiece
	return s.AddToReserve(ctx, int(want-min(have, want)))
}

// AddToReserve writes this many pieces, as far as there is room.
func (s Store) AddToReserve(ctx context.Context, pieces int) error {
	// A piece has no member named format, so the core reads it as nothing.
	piece := []byte(`{"reserve":"` + strings.Repeat(" ", reservePiece) + `"}`)
	for range pieces {
		_, err := s.JS.Publish(ctx, s.ReserveSubject(), piece)
		if IsFull(err) {
			return nil
		}
		if err != nil {
			return Explain("add to the reserve", err)
		}
	}
	return nil
}

// WithRoom calls write, and deletes more of the reserve each time that the store is full. It returns how many pieces it deleted.
func (s Store) WithRoom(ctx context.Context, write func() error) (spent int, err error) {
	for pieces := 1; ; pieces *= 2 {
		full := write()
		if !IsFull(full) {
			return spent, full
		}
		deleted, err := s.spendReserve(ctx, pieces)
		spent += deleted
		if err != nil {
			return spent, err
		}
		if deleted == 0 {
			return spent, fmt.Errorf("the store is full and retention has no reserve left; raise the limit a little: %w", full)
		}
	}
}

func (s Store) spendReserve(ctx context.Context, pieces int) (deleted int, err error) {
	for ; deleted < pieces; deleted++ {
		piece, err := s.Log.Last(ctx, s.ReserveSubject())
		if err != nil {
			return deleted, IgnoreNotFound(err)
		}
		if err := s.delete(ctx, s.NS.LogStream(), []uint64{piece.Sequence}); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}
