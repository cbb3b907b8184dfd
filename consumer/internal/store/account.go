package store

import (
	"context"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/broker/logreader"
)

// An account (aggregate.Account) is a running count of the decisions that retention has removed from a pipeline. The stream's own
// counters show how many decisions were deleted in all, and an audit checks that the accounts and tombstones add up to that number.

// Deletions returns how many decisions have been deleted, and the tombstones and accounts of every pipeline. Each of
// those is written before the deletions that it explains, so reading them after the count misses none.
func (s Store) Deletions(ctx context.Context) (deleted int, records []aggregate.Entry, err error) {
	info, err := s.Info(ctx, s.Decisions)
	if err != nil {
		return 0, nil, err
	}
	for _, token := range []string{tombstoneToken, accountToken} {
		for entry, err := range s.Log.ToEnd(ctx, s.everyPipeline(token), 1) {
			if err != nil {
				return 0, nil, err
			}
			records = append(records, aggregate.Entry(entry))
		}
	}
	return int(info.State.LastSeq - info.State.Msgs), records, nil
}

// Accounted reports whether the rules are later than version 1, which means that every worker counts the decisions that it removes.
func (b *Rulebooks) Accounted() bool { return b.Intended.RulesVersion() > 1 }

// KeepsAccounts reports whether any partition's settings are Accounted.
func (s Store) KeepsAccounts(ctx context.Context) (bool, error) {
	for partition := range s.Partitions {
		books, err := s.Rulebooks(ctx, partition)
		if err != nil || books.Accounted() {
			return err == nil, err
		}
	}
	return false, nil
}

// OpenAccounts records how many decisions were removed by the first release, which did not count them. Call it when no
// worker of that release is left, and before later rules are put in force.
func (s Store) OpenAccounts(ctx context.Context) error {
	deleted, records, err := s.Deletions(ctx)
	if err != nil {
		return err
	}
	unfinished, err := s.Removals(ctx)
	if err != nil {
		return err
	}
	for _, r := range unfinished {
		// A removal that the first release began names no pipelines, so no account will count it. Count its remaining decisions here.
		for _, sequence := range r.Decisions[min(len(r.Pipelines), len(r.Decisions)):] {
			yetToGo, err := s.Decisions.Has(ctx, sequence)
			if err != nil {
				return err
			}
			if yetToGo {
				deleted++
			}
		}
	}
	removed := aggregate.CountRemoved(records)
	if deleted <= removed.Total() {
		return nil
	}
	opening := &aggregate.Account{Series: "opening", Decisions: removed.Earlier + deleted - removed.Total()}
	return s.putAccount(ctx, s.NS.String()+".log.earlier."+accountToken, opening, nats.Header{})
}

// account adds a removal's decisions to the accounts of their pipelines.
func (s Store) account(ctx context.Context, r *Removal) error {
	counts := map[string]int{}
	for _, pipeline := range r.Pipelines {
		counts[pipeline]++
	}
	for pipeline, count := range counts {
		if err := s.addToAccount(ctx, &aggregate.Account{Pipeline: pipeline, Series: r.Run, Removal: r.Run, Decisions: count}); err != nil {
			return err
		}
	}
	return nil
}

// addToAccount adds to a pipeline's count by replacing its account. If this worker cannot verify the old account's
// signature, it leaves that one in place and starts a new count. Otherwise it could be signing a forged number.
func (s Store) addToAccount(ctx context.Context, next *aggregate.Account) error {
	subject := s.pipelineSubject(next.Pipeline, accountToken)
	last, err := s.Log.Last(ctx, subject)
	if logreader.IgnoreNotFound(err) != nil {
		return err
	}
	previous := aggregate.ReadAccount(aggregate.Entry(last))
	if previous != nil && previous.Removal == next.Removal {
		return nil
	}
	var replaced []uint64
	if previous != nil && s.signedAlike(last) {
		next.Series = previous.Series
		next.Decisions += previous.Decisions
		replaced = []uint64{last.Sequence}
	}
	header := nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.FormatUint(last.Sequence, 10)}}
	if err := s.putAccount(ctx, subject, next, header); err != nil {
		return err
	}
	return s.delete(ctx, s.Log, replaced...)
}

func (s Store) putAccount(ctx context.Context, subject string, a *aggregate.Account, header nats.Header) (err error) {
	a.At, err = s.Now(ctx)
	if err != nil {
		return err
	}
	body, err := a.Body()
	if err != nil {
		return err
	}
	_, err = s.WithRoom(ctx, func() error {
		_, err := s.putSigned(ctx, &nats.Msg{Subject: subject, Header: header, Data: body})
		return err
	})
	return err
}
