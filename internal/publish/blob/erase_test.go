package blob

import (
	"context"
	"fmt"
	"io/fs"
	"sync/atomic"
	"testing"

	"github.com/gavel/gavel/events"
)

// guardedStore has many files of one review, and denies the first. Like a bucket, it gives up on a call whose context has ended.
type guardedStore struct {
	store
	keys    []string
	removed atomic.Int64
}

func (s *guardedStore) list(context.Context, string) ([]string, error) { return s.keys, nil }

func (s *guardedStore) get(ctx context.Context, key string) ([]byte, error) {
	if key == s.keys[0] {
		return nil, fs.ErrPermission
	}
	return []byte(`{"pipeline": "p", "review": "r"}`), ctx.Err()
}

func (s *guardedStore) remove(context.Context, string) error {
	s.removed.Add(1)
	return nil
}

func TestADeniedFileDoesNotKeepAnErasureFromTheOthers(t *testing.T) {
	s := &guardedStore{}
	for i := range 10 * atOnce {
		s.keys = append(s.keys, fmt.Sprintf("%s%032x.request.json", keyPrefix("p", "r"), i))
	}
	err := (&Destination{store: s}).erase(t.Context(), &events.Erased{Amendment: events.Amendment{Pipeline: "p", Review: "r"}})
	if removed := int(s.removed.Load()); !isDenied(err) || removed != len(s.keys)-1 {
		t.Errorf("removed %d of %d files with the error %v; want all but the denied one, and the denial", removed, len(s.keys), err)
	}
}
