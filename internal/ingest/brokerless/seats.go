package brokerless

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// Seats returns the size for a review whose seats nobody has named: the policy's
// default or the distinct judges in the files, whichever are more. It is 0 if
// the seats are named, or if the policy's own will do.
func Seats(engine *aggregate.Engine, opened, pipeline events.Settings, review *importer.Review) int {
	if len(opened.Judges)+len(pipeline.Judges) > 0 || opened.Size != 0 || pipeline.Size != 0 {
		return 0
	}
	// The core refuses a policy that it does not know.
	policy, _ := engine.Describe(cmp.Or(opened.Policy, events.Fold(pipeline.Policy), "panel"))
	judges := review.Judges()
	if len(judges) <= policy.Size || importer.AllSeated(judges, policy.Judges) {
		return 0
	}
	return max(len(judges), len(policy.Judges))
}

// JudgesItems reports whether any of the verdicts is on items.
func JudgesItems(review *importer.Review) bool {
	return slices.ContainsFunc(review.Messages, func(m importer.Message) bool {
		verdict, ok := m.Data.(*events.Verdict)
		return ok && len(verdict.Items) > 0
	})
}

// votesOnWhole reports whether any of the verdicts is a vote on the review as a whole.
func votesOnWhole(review *importer.Review) bool {
	return slices.ContainsFunc(review.Messages, func(m importer.Message) bool {
		verdict, ok := m.Data.(*events.Verdict)
		return ok && !slices.Contains([]string{"", events.VerdictFailed, events.VerdictAbstain}, events.Fold(verdict.Verdict))
	})
}

// StatesSettings reports whether the files or the flags state a setting, and do not only imply it.
func StatesSettings(review *importer.Review) bool {
	return !reflect.ValueOf(review.Opened.Settings).IsZero()
}

// filledIn returns a pipeline's settings with those that Fill and Seats found.
func filledIn(pipeline, found events.Settings) events.Settings {
	review := importer.Review{Opened: events.Opened{Settings: pipeline}}
	review.Override(events.Opened{Settings: found})
	return review.Opened.Settings
}
