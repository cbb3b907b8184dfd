package aggregate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ErrUnsupported means that the log needs a format or a policy version that
// this program lacks. Going on would give other decisions, so a driver must stop.
var ErrUnsupported = errors.New("the log was written by a newer gavel, or one with other policies; run that one")

// Engine is a set of policies. It is immutable, and safe for concurrent use.
type Engine struct {
	policies map[string]map[int]Policy
	adjust   func(events.Settings) events.Settings
}

// New returns an engine with these policies, which include every version that a log may name.
func New(policies ...Policy) *Engine {
	e := &Engine{policies: map[string]map[int]Policy{}}
	for _, policy := range policies {
		if revised, ok := policy.(Revised); ok {
			for _, earlier := range revised.Earlier() {
				e.register(earlier)
			}
		}
		e.register(policy)
	}
	return e
}

func (e *Engine) register(policy Policy) {
	d := policy.Describe()
	if e.policies[d.Name] == nil {
		e.policies[d.Name] = map[int]Policy{}
	}
	e.policies[d.Name][d.Version] = policy
}

// Adjusted returns an engine that changes each review's settings after their defaults are filled in. It shows what a
// log would have decided under other settings. If the result is invalid, the event that would open the review is refused.
func (e *Engine) Adjusted(adjust func(events.Settings) events.Settings) *Engine {
	return &Engine{policies: e.policies, adjust: adjust}
}

// Names returns the names of the engine's policies, sorted.
func (e *Engine) Names() []string { return lists.SortedKeys(e.policies) }

// Policy returns one version of a policy, or nil if the engine lacks it.
func (e *Engine) Policy(name string, version int) Policy { return e.policies[name][version] }

// Describe returns the latest version of the named policy.
func (e *Engine) Describe(name string) (Description, bool) {
	return e.DescribeVersion(name, e.latest()[name])
}

// DescribeVersion returns one version of the named policy, such as the one that made a stored decision.
func (e *Engine) DescribeVersion(name string, version int) (Description, bool) {
	policy := e.Policy(name, version)
	if policy == nil {
		return Description{}, false
	}
	return policy.Describe(), true
}

// Rulebook returns the record that puts these pipelines, the latest rules and the latest version of each policy in force.
func (e *Engine) Rulebook(pipelines map[string]Pipeline) Rulebook {
	return Rulebook{Format: rulebookFormat, Rules: RulesVersion, Versions: e.latest(), Pipelines: pipelines}
}

// Check reports what is wrong with a pipeline's settings. Seats may be left for each review to give.
func (e *Engine) Check(p Pipeline) error {
	if p.Open != "" && p.Open != OpenImplicit && p.Open != OpenExplicit {
		return events.Invalid.Errorf("open is %q; it must be %s or %s", p.Open, OpenImplicit, OpenExplicit)
	}
	if err := p.Limits.check(); err != nil {
		return err
	}
	if p.Retention != 0 && time.Duration(p.Retention) < time.Second {
		return events.Invalid.Errorf("retention is %s, which is too short; give at least 1s, and usually days, such as 400d", p.Retention)
	}
	book := e.Rulebook(nil)
	_, err := e.prepare(&book, p, &events.Opened{})
	if errors.Is(err, errNoSeats) && p.Locked {
		return events.Invalid.Errorf("the policy has no default seats, and no review may give them in a locked pipeline; set judges or size")
	}
	if errors.Is(err, errNoSeats) {
		p.Settings.Size = events.MaxSeats
		_, err = e.prepare(&book, p, &events.Opened{})
	}
	if errors.Is(err, errNoNames) && !p.Locked {
		// The pipeline names no judges, so its quorum and required judges cannot be checked yet. Check the rest with a placeholder judge.
		_, err = e.prepare(&book, p, &events.Opened{Settings: events.Settings{Judges: []string{"any"}, Quorum: 1, Require: []string{}}})
	}
	return err
}

func (e *Engine) latest() map[string]int { return e.versions(slices.Max) }

// versions picks one version of each policy.
func (e *Engine) versions(pick func([]int) int) map[string]int {
	picked := map[string]int{}
	for name, versions := range e.policies {
		picked[name] = pick(slices.Collect(maps.Keys(versions)))
	}
	return picked
}

// policyInForce returns the version that the rulebook has in force. Before a log's first rulebook, that is the earliest.
func (e *Engine) policyInForce(book *Rulebook, name string) (Policy, error) {
	versions := book.Versions
	if versions == nil {
		versions = e.versions(slices.Min)
	}
	version, known := versions[name]
	if !known {
		return nil, events.Invalid.Errorf("policy %q is unknown; use one of %s", name, strings.Join(lists.SortedKeys(versions), ", "))
	}
	policy := e.Policy(name, version)
	if policy == nil {
		return nil, fmt.Errorf("policy %s version %d: %w", name, version, ErrUnsupported)
	}
	return policy, nil
}
