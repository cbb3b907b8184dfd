package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// These defaults are the same under every version of the rules. Changing one would change replays.
const (
	// DefaultPolicy decides a review whose settings name no policy.
	DefaultPolicy = "panel"

	defaultTimeout = events.Duration(10 * time.Minute)
)

func defaultQuorum(seats int) int { return seats/2 + 1 }

// errNoSeats is the end of a sentence that starts with the policy's name.
var errNoSeats = errors.New("has no default seats; set judges or size in the opened event or the pipeline's configuration")

// overlay returns a pipeline's settings, with those that an opened event sets in their place.
func overlay(base, over events.Settings) events.Settings {
	base.Policy = cmp.Or(events.Fold(base.Policy), DefaultPolicy)
	if over.Policy != "" && over.Policy != base.Policy {
		// Params belong to a policy, and would be refused by another.
		base.Policy = over.Policy
		base.Params = nil
	}
	if len(over.Judges) > 0 || over.Size > 0 {
		base.Judges, base.Size = over.Judges, over.Size
	}
	if over.Require != nil {
		base.Require = over.Require
	}
	if over.Params != nil {
		base.Params = over.Params
	}
	base.Quorum = cmp.Or(over.Quorum, base.Quorum)
	base.Close = cmp.Or(over.Close, base.Close)
	base.Timeout = cmp.Or(over.Timeout, base.Timeout)
	base.AskJudges = base.AskJudges || over.AskJudges
	base.Rule = JoinRules(strings.TrimSpace(base.Rule), over.Rule)
	return base
}

// firstSet names a field that is set, or returns "".
func firstSet(s events.Settings) string {
	for _, field := range []struct {
		name string
		set  bool
	}{
		{"policy", s.Policy != ""}, {"judges", len(s.Judges) > 0}, {"size", s.Size != 0}, {"quorum", s.Quorum != 0},
		{"require", s.Require != nil}, {"close", s.Close != ""}, {"timeout", s.Timeout != 0},
		{"ask_judges", s.AskJudges}, {"params", s.Params != nil}, {"rule", s.Rule != ""},
	} {
		if field.set {
			return field.name
		}
	}
	return ""
}

// withDefaults fills in the defaults and validates the result.
func withDefaults(s events.Settings, policy Description) (events.Settings, error) {
	if len(s.Judges) == 0 && s.Size == 0 {
		s.Judges, s.Size = policy.Judges, policy.Size
	}
	if len(s.Judges) == 0 && s.Size == 0 {
		return s, fmt.Errorf("the %s policy %w", policy.Name, errNoSeats)
	}
	s.Judges = lists.Map(s.Judges, strings.TrimSpace)
	s.Require = lists.Map(s.Require, strings.TrimSpace)
	s.Quorum = cmp.Or(s.Quorum, defaultQuorum(seatCount(s)))
	s.Close = cmp.Or(s.Close, events.CloseAll)
	s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
	if err := cmp.Or(checkSeats(s), checkRequire(s), checkClosing(s)); err != nil {
		return s, err
	}
	if len(s.Judges) > 0 {
		s.Size = 0
	}
	return s, nil
}

func seatCount(s events.Settings) int { return cmp.Or(len(s.Judges), s.Size) }

func checkSeats(s events.Settings) error {
	switch seats := seatCount(s); {
	case seats > events.MaxSeats:
		return events.TooLarge.Errorf("the review has %d seats; the limit is %d", seats, events.MaxSeats)
	case seats < 1:
		return events.Invalid.Errorf("size is %d; it must be at least 1", seats)
	case s.Size != 0 && s.Size != seats:
		return events.Invalid.Errorf("judges names %d seats but size is %d; give only one of them", seats, s.Size)
	case s.Quorum < 1 || s.Quorum > seats:
		return events.Invalid.Errorf("quorum is %d; with %d seats it must be from 1 to %d", s.Quorum, seats, seats)
	}
	for i, name := range s.Judges {
		if err := events.CheckJudge(name); err != nil {
			return fmt.Errorf("judges[%d]: %w", i, err)
		}
		if slices.ContainsFunc(s.Judges[:i], sameName(name)) {
			return events.Invalid.Errorf("judges names %q twice; give each seat its own name", name)
		}
	}
	return nil
}

func checkRequire(s events.Settings) error {
	for i, name := range s.Require {
		if err := events.CheckJudge(name); err != nil {
			return fmt.Errorf("require[%d]: %w", i, err)
		}
		if len(s.Judges) > 0 && events.Fold(name) != events.RequireAll && !slices.ContainsFunc(s.Judges, sameName(name)) {
			return events.Invalid.Errorf("require names %q, who has no seat; the judges are %s", name, strings.Join(s.Judges, ", "))
		}
	}
	return nil
}

func checkClosing(s events.Settings) error {
	if s.Close != events.CloseAll && s.Close != events.CloseCertain && s.Close != events.CloseQuorum {
		return events.Invalid.Errorf("close is %q; it must be all, certain or quorum", s.Close)
	}
	if time.Duration(s.Timeout) < events.MinTimeout {
		return events.Invalid.Errorf("timeout is %s; the shortest is %s", s.Timeout, events.MinTimeout)
	}
	if time.Duration(s.Timeout) > events.MaxTimeout {
		return events.TooLarge.Errorf("timeout is %s; the limit is %.0f days (%s)", s.Timeout, events.MaxTimeout.Hours()/24, events.Duration(events.MaxTimeout))
	}
	return nil
}

// sameName returns a test for a judge's name, in which case and surrounding spaces do not count.
func sameName(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(other)) }
}
