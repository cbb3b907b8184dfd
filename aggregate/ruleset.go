package aggregate

import (
	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
)

// RulesVersion is the latest version of the core's rules: how events are read, the limits, the
// defaults and the merger. A Rulebook puts a version in force, and a review keeps the one that it opened under.
const RulesVersion = 2

// ruleset is one version of the core's rules. Whatever differs between versions is a field
// here, so that the core never asks which version it is running.
//
// To correct a released rule, copy the latest ruleset to a file of its own, as ruleset_v1.go is, add it to
// earlierRules, and raise RulesVersion. A default or a limit that is not here must become a field before it changes.
type ruleset struct {
	// stamp is the version as a decision states it.
	stamp  int
	decode func(header map[string][]string, body []byte) (events.Event, events.Data, error)

	// These bound the verdicts that count in one review.
	maxVerdictBytes, maxPoints int

	// isRole reports whether a sender may answer requests.
	isRole func(events.Role) bool
	// inheritsTitle is whether an attempt without a title takes the earlier attempt's.
	inheritsTitle bool

	// isFiller reports whether a finding only says that there is nothing to say.
	isFiller func(events.Finding) bool
	// merger groups findings, follows them into the next attempt, and ties suggestions to them.
	merger merge.Rules
	// looseMerger groups findings for Hearing.MergeLoosely.
	looseMerger merge.Rules
	// pointTitle gives the title of a point with these sources.
	pointTitle func([]events.Source) string
	// sameFinding reports whether two points are the very same finding, so that dismissing one dismisses the other.
	sameFinding func(a, b *events.Point) bool
	// placesDismissals is whether a dismissal by title alone is tied to the place of the finding that has the title.
	placesDismissals bool
	// matchDismissals gives, for each finding, the index of the dismissed point that sets it aside, or -1.
	// The standing points are the earlier attempt's other findings.
	matchDismissals func(merger merge.Rules, dismissed, standing, findings []events.Point) []int
}

var latestRules = &ruleset{
	stamp:  RulesVersion,
	decode: events.DecodeInbound,

	maxVerdictBytes: events.MaxVerdictBytes,
	maxPoints:       events.MaxPoints,

	isRole:        events.Role.Valid,
	inheritsTitle: true,

	isFiller:         isFiller,
	merger:           merge.Latest,
	looseMerger:      merge.Loose,
	pointTitle:       titleWithAdvisories,
	sameFinding:      sameFinding,
	placesDismissals: true,
	matchDismissals:  matchDismissals,
}

// earlierRules are the versions before the latest, in order from 1.
var earlierRules = []*ruleset{rulesV1}

// rulesOf returns a version of the rules, or nil if this program lacks it. Zero stands for 1.
func rulesOf(version int) *ruleset {
	switch {
	case version == RulesVersion:
		return latestRules
	case version < 0 || version > RulesVersion:
		return nil
	default:
		return earlierRules[max(version, 1)-1]
	}
}
