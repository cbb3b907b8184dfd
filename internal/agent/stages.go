package agent

import (
	"context"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/retry"
)

// stagesOf gives each of a committee's seats its stage. It is nil for a review that names no stages.
func stagesOf(settings events.Settings) map[string]int {
	var params synthesis.Params
	if settings.Policy != synthesis.Name || aggregate.ReadFields("params", settings.Params, &params) != nil || len(params.Stages) == 0 {
		return nil
	}
	stages := map[string]int{}
	for _, seat := range settings.Judges {
		stages[seat] = 2
		for name, stage := range params.Stages {
			if events.Fold(name) == events.Fold(seat) {
				stages[seat] = stage
			}
		}
	}
	return stages
}

// DueJudges returns the awaited judges who can work now. On a committee, those are the ones of the earliest stage.
func DueJudges(status *aggregate.Status) []string {
	stages := stagesOf(status.Settings)
	return slices.DeleteFunc(slices.Clone(status.Awaited), func(seat string) bool {
		return slices.ContainsFunc(status.Awaited, func(other string) bool { return stages[other] < stages[seat] })
	})
}

// awaitEarlierStages returns the review once the earlier stages have voted. It waits for at most half
// of the review's timeout, so that a silent judge cannot keep the later stages from running.
func (r *Runner) awaitEarlierStages(ctx context.Context, key aggregate.Key, stage int) (status *aggregate.Status, err error) {
	err = retry.Until(ctx, retry.Every(250*time.Millisecond), func() (done bool, err error) {
		status, err = r.Reader.Show(ctx, key.Pipeline, key.Review)
		if err != nil {
			return false, err
		}
		if status.Phase != aggregate.Open {
			return false, errNotNeeded
		}
		stages := stagesOf(status.Settings)
		waiting := slices.ContainsFunc(status.Awaited, func(seat string) bool { return stages[seat] < stage })
		return !waiting || time.Since(status.OpenedAt) > time.Duration(status.Settings.Timeout)/2, nil
	})
	return status, err
}
