// Package opening turns what files say about a review into the event that opens it.
// Every command that opens a review from files does so through New.
package opening

import (
	"errors"
	"reflect"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// Plan is how a review is to be opened.
type Plan struct {
	// Opened is the event to send. For a locked pipeline it has no settings, unless
	// the user stated some: then the core refuses the event and says why.
	Opened events.Opened
	// Settings are the settings in force: the pipeline's, overridden by the files'. Their Policy is always set.
	Settings events.Settings
	// Pipeline is for a driver that runs the core itself. If it is locked, the settings that the files imply are
	// stored here, because a locked pipeline would refuse them in the event.
	Pipeline aggregate.Pipeline
}

// Standalone returns the event for a service that does not know the pipeline, so the event carries every setting.
// Such a service cannot enforce a lock, so Standalone itself refuses a change to a locked pipeline's settings.
func (p Plan) Standalone() (events.Opened, error) {
	opened := p.Opened
	if p.Pipeline.Locked && !reflect.ValueOf(opened.Settings).IsZero() {
		return events.Opened{}, errors.New("this pipeline is locked, so its settings cannot be changed; leave them out")
	}
	opened.Settings = p.Settings
	return opened, nil
}

// Seater chooses the seats, by name or by number, for a review under a policy. Nil and 0 leave them to the policy.
type Seater func(policy aggregate.Description, voted []string) (judges []string, size int)

// New plans a review's opening. What the user states comes first, then the pipeline's settings, then what
// the files imply. If none of them gives the seats, seat chooses them, unless it is nil.
func New(engine *aggregate.Engine, review *importer.Review, pipeline aggregate.Pipeline, seat Seater) Plan {
	opened := review.Fill(pipeline.Settings)
	settings := importer.OverrideSettings(pipeline.Settings, opened.Settings)
	settings.Policy = review.Policy(pipeline.Settings)
	if seat != nil && len(settings.Judges) == 0 && settings.Size == 0 {
		policy, _ := engine.Describe(settings.Policy) // the core refuses an unknown policy
		if staging := engine.Staging(settings); len(staging.Stages) > 0 {
			seat = staged(staging, seat)
		}
		opened.Judges, opened.Size = seat(policy, review.Judges())
		settings.Judges = opened.Judges
		settings.Size = opened.Size
	}
	if pipeline.Locked && !review.StatesSettings() {
		opened.Settings = events.Settings{}
		pipeline.Settings = settings
	}
	return Plan{Opened: opened, Settings: settings, Pipeline: pipeline}
}

// staged returns the Seater for a review with stages. It seats the judges who have voted, sorted so that the order of the
// files does not matter, and the core adds those that the stages name. If a stage has only a size, it tries usual first.
func staged(staging aggregate.Staging, usual Seater) Seater {
	return func(policy aggregate.Description, voted []string) (judges []string, size int) {
		if staging.TakesSeats() {
			judges, _ = usual(policy, voted)
		}
		if len(judges) == 0 {
			judges = slices.Sorted(slices.Values(voted))
		}
		return judges, 0
	}
}

// SeatVoters makes room for every judge who has voted, if the policy's default seats are too few.
func SeatVoters(policy aggregate.Description, voted []string) (judges []string, size int) {
	if len(voted) <= policy.Size || importer.AllSeated(voted, policy.Judges) {
		return nil, 0
	}
	return nil, max(len(voted), len(policy.Judges))
}
