// Package audit decides reviews again from the log, and compares the result
// with what was stored. It needs no configuration and no model, and it writes
// nothing to the service.
//
// A replay makes two passes. The first runs the core over the log and notes a
// fingerprint of each output; the second reads the stored outputs and looks each
// one up. The notes are on disk, so memory grows only with the unfinished reviews.
package audit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/audit/scratch"
	"github.com/gavel/gavel/internal/lib/signing"
)

// Options are a replay's settings. Only Engine is required.
type Options struct {
	Engine *aggregate.Engine
	Selection
	// Trust, if it has any key, requires signatures by one of its keys. They are required on a bundle unless
	// UnsignedBundle is set, and on every output stored from SignedSince on.
	Trust          signing.Trust
	SignedSince    time.Time
	UnsignedBundle bool

	// The rest are called one at a time, and may be nil.

	Problem func(Problem)
	// Amendment takes each *events.Erased, and each *events.Overridden and *events.Dismissed that matches the log.
	Amendment func(events.Data)
	// Decision takes each stored decision that matches the log.
	Decision func(*events.Decision)
}

// Summary counts what a replay found.
type Summary struct {
	// Reviews is how many were compared. It is the sum of Same and Different.
	Reviews   int `json:"reviews"`
	Same      int `json:"same"`
	Different int `json:"different"`
	// Pending are decided by the log, but the workers had not reached them.
	Pending int `json:"pending"`
	// Open are not decided yet.
	Open int `json:"open"`
	// Reworded counts the decisions that match the log except in their texts or, under earlier rules, their merged
	// findings. Those that a trusted key signed are not counted. FirstReworded names one.
	Reworded      int    `json:"reworded"`
	FirstReworded string `json:"first_reworded,omitempty"`
	// Problems counts every problem that was reported, including those that are not about a single review.
	Problems int `json:"problems"`
	// Overrides, Dismissals and Batches count those that match the log.
	Overrides  int `json:"overrides"`
	Dismissals int `json:"dismissals"`
	Batches    int `json:"batches"`
	// Erased counts the reviews that have a tombstone. Expired counts the decided reviews that retention says it has removed.
	Erased  int `json:"erased,omitzero"`
	Expired int `json:"expired,omitzero"`
	// RemovedEarlier counts the decisions that were already gone when gavel began to count removals.
	RemovedEarlier int `json:"removed_earlier,omitzero"`
	// Signed counts the outputs that a trusted key signed, and Unchecked the signatures for which no key was given.
	Signed    int `json:"signed"`
	Unchecked int `json:"unchecked_signatures"`
	// Seal is set for a bundle whose seal holds.
	Seal *Sealing `json:"seal,omitempty"`
}

// Sealing is what a bundle's seal vouches for.
type Sealing struct {
	SHA256     string    `json:"sha256"`
	ExportedAt time.Time `json:"exported_at"`
	Selection
	// SignedBy is the fingerprint of the trusted key that signed it, if one did.
	SignedBy string `json:"signed_by,omitempty"`
}

// Service replays what a service has stored.
func Service(ctx context.Context, conn *nats.Conn, ns events.Namespace, o Options) (Summary, error) {
	live, err := OpenLive(ctx, conn, ns, o.Selection)
	if err != nil {
		return Summary{}, err
	}
	defer live.Close()
	return Replay(ctx, live, o)
}

type replay struct {
	Options
	pass
	about    head
	expected scratch.Table[expected]
	// erased is a ledger that has been given only the tombstones.
	erased *aggregate.Ledger
	// unseen counts the expected outputs that have not been found stored.
	unseen int
	// faulted are the reviews that have been counted as different.
	faulted scratch.Table[bool]
	// suspects are the reviews for which the source has reported a changed message.
	suspects scratch.Table[bool]

	mu      sync.Mutex
	summary Summary
	failure error
}

// Replay decides a source's reviews again and compares. A difference is not an error.
func Replay(ctx context.Context, source Source, o Options) (_ Summary, err error) {
	r := &replay{Options: o, about: source.head()}
	r.pass = pass{source: source, engine: o.Engine, emit: r.expect, unfinished: r.countOpen}
	defer func() {
		err = errors.Join(err, r.close(), r.expected.Close(), r.faulted.Close(), r.suspects.Close(), r.failure)
	}()
	if err := r.run(ctx, r.suspect); err != nil {
		return r.summary, err
	}
	r.checkRemovals()
	err = inParallel(ctx, source.outputs, r.suspect, r.readStored, func(chunk []*stored) error {
		for _, s := range chunk {
			if err := r.check(ctx, s); err != nil {
				return err
			}
		}
		return nil
	})
	bundle, _ := source.(*Bundle)
	if err == nil && bundle != nil {
		r.checkBundle(bundle)
	}
	// A bundle that was cut short is one problem, so its missing outputs are not listed.
	if err == nil && r.unseen > 0 && (bundle == nil || bundle.seal != nil) {
		err = r.expected.Each(r.checkUnseen)
	}
	if err == nil {
		r.checkDeleted()
	}
	r.summary.Reviews = r.summary.Same + r.summary.Different
	return r.summary, err
}

// covers applies both the source's selection and the caller's.
func (r *replay) covers(key aggregate.Key, at time.Time) bool {
	return r.Selection.covers(key, at) && r.about.covers(key, at)
}

func (r *replay) report(p Problem) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.summary.Problems++
	if r.Problem != nil {
		r.Problem(p)
	}
}

// suspect reports a problem that the source has found. Its review counts as different even if its figures turn out the same.
func (r *replay) suspect(p Problem) {
	r.report(p)
	if p.Review == "" {
		return
	}
	if err := r.suspects.Put(tableKey(aggregate.Key{Pipeline: p.Pipeline, Review: p.Review}), new(true)); err != nil {
		r.failure = err // No lock is needed, because only the goroutine that reads the source gets here.
	}
}

func (r *replay) countOpen(s aggregate.Summary) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A partial bundle may have only the opening event of a later attempt, so do not count that attempt as open.
	if _, partial := r.source.(*Bundle); partial && !r.about.whole() && s.Supersedes != "" && s.Review != r.about.Review {
		return
	}
	if s.DecidedAt.IsZero() && r.covers(s.Key, s.OpenedAt) {
		r.summary.Open++
	}
}
