package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/parallel"
)

// Result is the part of a decision that a what-if compares.
type Result struct {
	Outcome string `json:"outcome"`
	// Choice is the label that won a vote, or the candidate that won an arbitration.
	Choice string      `json:"choice,omitempty"`
	Gate   events.Gate `json:"gate"`
	Reason string      `json:"reason"`
	// RuleError says why the review's rule could not be evaluated, if it could not.
	RuleError string `json:"rule_error,omitempty"`
	// Right says whether the decision agrees with the review's label. It is nil if there is no label that can tell.
	Right *bool `json:"right,omitempty"`
}

// Shift is a review that other settings would have decided differently.
type Shift struct {
	aggregate.Key
	Was   Result `json:"was"`
	Would Result `json:"would"`
	Label string `json:"label,omitempty"`
}

// Forecast counts what other settings would have done.
type Forecast struct {
	// Reviews is how many were decided under both settings. It is the sum of Same and Different.
	Reviews   int `json:"reviews"`
	Same      int `json:"same"`
	Different int `json:"different"`
	// Gates counts those of the different ones whose gate changes too.
	Gates int `json:"gates_changed"`
	// Skipped are reviews that the settings do not fit, and WhySkipped is the first one's reason.
	Skipped    int    `json:"skipped"`
	WhySkipped string `json:"why_skipped,omitempty"`
	// Labelled counts the reviews with a label. RightBefore of them were decided correctly, and RightAfter would be.
	Labelled    int `json:"labelled"`
	RightBefore int `json:"right_before"`
	RightAfter  int `json:"right_after"`
}

// trial is one review under other settings.
type trial struct {
	Shift
	differs bool
	unfit   string
	judges  []events.Judge
}

// WhatIf decides each decided review again under a change, and calls shifted with those that come out differently.
func WhatIf(ctx context.Context, source Source, engine *aggregate.Engine, selection Selection, change *Change, shifted func(Shift)) (f Forecast, err error) {
	r := &pass{source: source, engine: engine}
	defer func() { err = errors.Join(err, r.close()) }()
	if err := readIntact(ctx, r); err != nil {
		return f, err
	}
	absent := slices.Clone(change.without)
	var waiting []*saved
	flush := func() error {
		const atOnce = 8
		trials, err := parallel.Map(ctx, atOnce, waiting, func(ctx context.Context, s *saved) (trial, error) { return change.try(ctx, r, s) })
		for _, t := range trials {
			absent = slices.DeleteFunc(absent, t.seats)
			f.add(t)
			if t.differs {
				shifted(t.Shift)
			}
		}
		waiting = nil
		return err
	}
	err = r.reviews.Each(func(s *saved) error {
		if s.Decided && selection.covers(s.Key, s.At) && source.head().covers(s.Key, s.At) {
			waiting = append(waiting, s)
		}
		if len(waiting) < 64 {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	if err == nil && len(absent) > 0 && f.Reviews > 0 {
		err = fmt.Errorf("without names %q, who has no seat in any of these reviews; `gavel judges` lists the judges", absent[0])
	}
	return f, err
}

// readIntact reads the log, and refuses a bundle that was changed.
func readIntact(ctx context.Context, r *pass) error {
	var damage string
	report := func(p Problem) { damage = cmp.Or(damage, p.Message) }
	if err := r.run(ctx, report); err != nil {
		return err
	}
	if bundle, ok := r.source.(*Bundle); ok {
		for _, err := range bundle.outputs(ctx, report) {
			if err != nil {
				return err
			}
		}
	}
	if damage != "" {
		return errors.New(damage + " Replay it without --with to see all that is wrong")
	}
	return nil
}

func (f *Forecast) add(t trial) {
	switch {
	case t.unfit != "":
		f.Skipped++
		f.WhySkipped = cmp.Or(f.WhySkipped, t.Pipeline+"/"+t.Review+": "+t.unfit)
		return
	case t.differs:
		f.Different++
	default:
		f.Same++
	}
	f.Reviews++
	if t.Was.Gate != t.Would.Gate {
		f.Gates++
	}
	if t.Was.Right == nil || t.Would.Right == nil {
		return
	}
	f.Labelled++
	if *t.Was.Right {
		f.RightBefore++
	}
	if *t.Would.Right {
		f.RightAfter++
	}
}

func (t *trial) seats(name string) bool {
	return slices.ContainsFunc(t.judges, func(j events.Judge) bool { return events.Fold(j.Judge) == events.Fold(name) })
}
