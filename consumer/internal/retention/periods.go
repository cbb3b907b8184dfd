package retention

import (
	"cmp"
	"context"
	"time"

	"github.com/gavel/gavel/aggregate"
)

// periods says how long each pipeline's finished reviews are kept. Zero is for ever.
type periods struct {
	fallback  time.Duration
	pipelines map[string]aggregate.Pipeline
}

// On reports whether anything expires under these settings.
func (w *Sweeper) On(pipelines map[string]aggregate.Pipeline) bool {
	return periods{fallback: w.After, pipelines: pipelines}.shortest() > 0
}

// periods returns the periods that are in force at the owner's position in the log.
func (w *Sweeper) periods(ctx context.Context) (periods, error) {
	progress, err := w.progress(ctx)
	return periods{fallback: w.After, pipelines: progress.Pipelines}, err
}

// latestPeriods returns the periods at the end of the log, which the owner may not have reached.
func (w *Sweeper) latestPeriods(ctx context.Context) (periods, error) {
	books, err := w.Rulebooks(ctx, w.Partition)
	return periods{fallback: w.After, pipelines: books.Ledger.Rulebook().Pipelines}, err
}

func (p periods) of(pipeline string) time.Duration {
	return cmp.Or(time.Duration(p.pipelines[pipeline].Retention), p.fallback)
}

// shortest returns the shortest period, or zero if everything is kept for ever.
func (p periods) shortest() time.Duration {
	least := p.fallback
	for name := range p.pipelines {
		if period := p.of(name); period > 0 && (least == 0 || period < least) {
			least = period
		}
	}
	return least
}

// interval is the time between sweeps. A sweep reads the whole partition, so only a few run in each retention period.
func (p periods) interval() time.Duration {
	const sweepsInLife = 20
	return max(p.shortest()/sweepsInLife, 50*time.Millisecond)
}

// expired reports whether a message is old enough to go. For a message of no pipeline, the workers' own setting applies.
func (s *sweep) expired(pipeline string, stored time.Time) bool {
	period := s.kept.of(pipeline)
	return period > 0 && stored.Before(s.cutoff) && stored.Before(s.now.Add(-period))
}
