package aggregate

import (
	"math"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
)

// rulesV1 is released. Stored reviews replay under it, so it must never change.
var rulesV1 = &ruleset{
	// Its decisions do not state a version.
	stamp:  0,
	decode: events.DecodeInboundV1,

	maxVerdictBytes: math.MaxInt,
	maxPoints:       math.MaxInt,

	isRole:        isRoleV1,
	inheritsTitle: false,

	isFiller:         isFillerV1,
	merger:           merge.Rules{PartWeight: 0.6, UnsharedWeight: 1},
	looseMerger:      merge.Rules{PartWeight: 0.6, UnsharedWeight: 1},
	pointTitle:       func(sources []events.Source) string { return sources[0].Text },
	sameFinding:      sameIDOrTitle,
	placesDismissals: false,
	matchDismissals:  matchDismissalsV1,
}

func isRoleV1(role events.Role) bool {
	return slices.Contains([]events.Role{"judge", "owner", "user", "implementer", "synthesizer"}, role)
}

func isFillerV1(f events.Finding) bool {
	const longest = 60
	if f != (events.Finding{Title: f.Title}) || len(f.Title) > longest {
		return false
	}
	words := strings.FieldsFunc(strings.ToLower(f.Title), func(c rune) bool { return strings.ContainsRune(" \t\r\n.,!*_()-–—", c) })
	if len(words) == 0 {
		return true
	}
	return slices.Contains([]string{"none", "no", "nothing", "n/a", "nil"}, words[0]) &&
		!slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(fillerWordsV1, word) })
}

var fillerWordsV1 = strings.Fields(`major significant serious blocking critical real other further notable
	concern concerns issue issues finding findings problem problems suggestion suggestions blockers objections
	found identified noted needed really to add report note of at this time so far from me`)

// matchDismissalsV1 matches dismissals as loosely as findings are matched between attempts. Failing that, an equal id is enough.
func matchDismissalsV1(merger merge.Rules, dismissed, _, findings []events.Point) []int {
	matches := merger.Match(mergeItems(dismissed), mergeItems(findings))
	dismissalOf := make([]int, len(findings))
	for i, finding := range findings {
		dismissalOf[i] = slices.Index(matches, i)
		if dismissalOf[i] < 0 {
			dismissalOf[i] = slices.IndexFunc(dismissed, func(p events.Point) bool { return p.ID == finding.ID })
		}
	}
	return dismissalOf
}
