package aggregate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// MaxStages is the most stages that a review may have.
const MaxStages = 32

// errNoNames is the end of a sentence that starts with the stage's name.
var errNoNames = errors.New("has a size, which takes seats from judges; name the review's judges")

// Stager is a Policy whose params may ask the judges in stages. The core runs the stages, and reads
// Ruling.Agreeing and Ruling.Confidence after each. The policy's rules must implement Overruler.
type Stager interface {
	// Staging returns the stages that the params give, or the zero value.
	Staging(params json.RawMessage) (Staging, error)
}

// Staging says in which order a review asks its judges.
type Staging struct {
	Stages []Stage
	// Order ranks the judges for the stages that have a Size. Judges that it does not list come last, in seat order.
	Order []string
	// SkipOthers allows seats that are in no stage. They are never asked.
	SkipOthers bool
}

// Stage is judges who are asked together, or a person. It has one of Judges, Size and Person.
type Stage struct {
	Judges []string `json:"judges,omitempty"`
	// Size takes this many of the review's judges that no stage names, or as many as are left.
	Size int `json:"size,omitzero"`
	// Person asks the role "user", whose answer is the result. Choices replace the words that the policy would offer.
	Person  bool     `json:"person,omitzero"`
	Choices []string `json:"choices,omitempty"`

	// The review stops after this stage if the ruling has at least this Confidence, and at least this share (Agreement)
	// of all the judges asked so far voted for it. A stage may set one or both.
	Confidence *float64 `json:"confidence,omitempty"`
	Agreement  float64  `json:"agreement,omitzero"`
	// Timeout is the review's by default.
	Timeout events.Duration `json:"timeout,omitzero"`
}

func (s Stage) hasThreshold() bool { return s.Confidence != nil || s.Agreement > 0 }

// TakesSeats reports whether a stage has a size, so that the review must name its judges.
func (s Staging) TakesSeats() bool {
	return slices.ContainsFunc(s.Stages, func(stage Stage) bool { return stage.Size > 0 })
}

// Staging returns the stages in the settings' params, as the latest version of their policy reads them. If the params
// are invalid it returns no stages. Opening the review then reports the error.
func (e *Engine) Staging(settings events.Settings) Staging {
	name := cmp.Or(events.Fold(settings.Policy), DefaultPolicy)
	staging, _ := stagingOf(e.Policy(name, e.latest()[name]), settings.Params)
	return staging
}

func stagingOf(policy Policy, params json.RawMessage) (Staging, error) {
	stager, ok := policy.(Stager)
	if !ok || params == nil {
		return Staging{}, nil
	}
	return stager.Staging(params)
}

// seat validates the stages, and adds a seat for each judge whom they name.
func (s Staging) seat(settings events.Settings) (events.Settings, error) {
	switch {
	case len(s.Stages) == 0:
		return settings, nil
	case len(s.Stages) > MaxStages:
		return settings, events.TooLarge.Errorf("params.stages has %d stages; the limit is %d", len(s.Stages), MaxStages)
	case settings.Size != 0 && len(settings.Judges) == 0:
		return settings, events.Invalid.Errorf("size does not go with params.stages, which ask judges by name; remove it, or give judges")
	case settings.Close != "" && settings.Close != events.CloseAll:
		return settings, events.Invalid.Errorf("close: %.40s does not go with params.stages, which say when to stop; remove it", settings.Close)
	}
	var named []string
	for i, stage := range s.Stages {
		if err := stage.check(i == 0, i == len(s.Stages)-1); err != nil {
			return settings, events.Invalid.Errorf("params.stages[%d] %v", i, err)
		}
		if stage.Size > 0 && len(settings.Judges) == 0 {
			return settings, fmt.Errorf("params.stages[%d] %w", i, errNoNames)
		}
		for _, judge := range stage.Judges {
			if slices.ContainsFunc(named, sameName(judge)) {
				return settings, events.Invalid.Errorf("params.stages names %.200q twice; a judge is asked once", judge)
			}
			named = append(named, judge)
		}
	}
	unseated := lists.Filter(named, func(judge string) bool { return !slices.ContainsFunc(settings.Judges, sameName(judge)) })
	settings.Judges = slices.Concat(settings.Judges, unseated)
	settings.Size = 0
	return settings, nil
}

// check returns the rest of a sentence that starts with the stage's name.
func (s Stage) check(first, last bool) error {
	kinds := lists.Count([]bool{len(s.Judges) > 0, s.Size != 0, s.Person}, func(given bool) bool { return given })
	switch {
	case kinds != 1:
		return errors.New("must have exactly one of judges, size and person")
	case len(s.Judges) > events.MaxSeats || s.Size < 0 || s.Size > events.MaxSeats:
		return fmt.Errorf("must have from 1 to %d judges", events.MaxSeats)
	case s.Person && (first || !last || s.hasThreshold()):
		return errors.New("asks a person, whose answer is final; put it last, after a stage of judges, with no confidence or agreement")
	case s.Choices != nil && (!s.Person || len(s.Choices) < 2 || len(s.Choices) > maxChoices):
		return fmt.Errorf("has choices, which are from 2 to %d words for a person", maxChoices)
	case s.Confidence != nil && !(*s.Confidence >= 0 && *s.Confidence <= 1), !(s.Agreement >= 0 && s.Agreement <= 1):
		return errors.New("needs a confidence or an agreement from 0 to 1, such as 0.9")
	case !last && !s.hasThreshold():
		return errors.New(`does not say when to stop; give it a confidence, or an agreement such as "agreement": 1`)
	case s.Timeout != 0 && (s.Timeout < events.Duration(events.MinTimeout) || s.Timeout > events.Duration(events.MaxTimeout)):
		return fmt.Errorf("has a timeout of %s; give one from %s to %s", s.Timeout, events.MinTimeout, events.Duration(events.MaxTimeout))
	}
	for _, choice := range s.Choices {
		if err := events.CheckName("a choice", events.Fold(choice)); err != nil {
			return fmt.Errorf("has a wrong choice: %w", err)
		}
	}
	return nil
}

// assign gives each stage its judges, as the settings spell them, and leaves out the stages that get none.
func (s Staging) assign(settings events.Settings) (*stages, error) {
	free := slices.Clone(settings.Judges)
	for _, stage := range s.Stages {
		free = slices.DeleteFunc(free, func(seat string) bool { return slices.ContainsFunc(stage.Judges, sameName(seat)) })
	}
	s.rank(free)
	dealt := &stages{}
	for i, stage := range s.Stages {
		if stage.Person {
			dealt.person = &DealtStage{stage, i + 1}
			break
		}
		judges := lists.Map(stage.Judges, func(judge string) string {
			return settings.Judges[slices.IndexFunc(settings.Judges, sameName(judge))]
		})
		taken := min(stage.Size, len(free))
		stage.Judges = slices.Concat(judges, free[:taken])
		free = free[taken:]
		if len(stage.Judges) > 0 {
			dealt.list = append(dealt.list, DealtStage{stage, i + 1})
		}
		dealt.final = stage
	}
	for _, name := range settings.Require {
		if slices.ContainsFunc(free, sameName(name)) {
			return nil, events.Invalid.Errorf("require names %q, who is in no stage; add the judge to params.stages", name)
		}
	}
	if len(free) > 0 && !s.SkipOthers {
		return nil, events.Invalid.Errorf("no stage would ask %s; add each judge to params.stages, or leave it out of the review", prose.List(free))
	}
	return dealt, nil
}

// rank sorts judges by Order.
func (s Staging) rank(judges []string) {
	// Number the listed judges below zero, so that an unlisted one, which gets 0, sorts last.
	places := make(map[string]int, len(s.Order))
	for i, judge := range slices.Backward(s.Order) {
		places[events.Fold(judge)] = i - len(s.Order)
	}
	slices.SortStableFunc(judges, func(a, b string) int { return places[events.Fold(a)] - places[events.Fold(b)] })
}
