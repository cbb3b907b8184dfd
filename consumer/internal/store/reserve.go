package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/internal/broker/jsapi"
)

// The reserve is filler messages in the log, which set space aside. A removal must write before it deletes, so on a
// full store it first deletes some of the reserve. The server accepts the message that crosses its limit, so a full
// store may be over by one message. The largest reserve is therefore twice the largest message.
const (
	reservePiece = 8 << 10
	reserveMost  = 2 << 20
	// reserveShare keeps the reserve to an eighth of the rest of the log, so that it does not fill a small store.
	reserveShare = 8
)

// reserveSubject is where the reserve is. It is outside every partition.
func (l Layout) reserveSubject() string { return l.NS.String() + ".log.reserve.room" }

// FillReserve brings the reserve up to its size, as far as there is room.
func (s Store) FillReserve(ctx context.Context) error {
	log, err := s.JS.Stream(ctx, s.NS.LogStream())
	if err != nil {
		return err
	}
	info, err := log.Info(ctx, jetstream.WithSubjectFilter(s.reserveSubject()))
	if err != nil {
		return err
	}
	have := info.State.Subjects[s.reserveSubject()]
	rest := info.State.Bytes - min(have*reservePiece, info.State.Bytes)
	want := min(rest/reserveShare, reserveMost) / reservePiece
	return s.AddToReserve(ctx, int(want-min(have, want)))
}

// AddToReserve writes this many pieces, as far as there is room.
func (s Store) AddToReserve(ctx context.Context, pieces int) error {
	// A piece has no member named format, so the core ignores it.
	piece := []byte(`{"reserve":"` + strings.Repeat(" ", reservePiece) + `"}`)
	for range pieces {
		_, err := s.JS.Publish(ctx, s.reserveSubject(), piece)
		if jsapi.IsFull(err) {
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
		if !jsapi.IsFull(full) {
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
		piece, err := s.Log.SequenceOfLast(ctx, s.reserveSubject())
		if err != nil || piece == 0 {
			return deleted, err
		}
		if err := s.delete(ctx, s.Log, piece); err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}
