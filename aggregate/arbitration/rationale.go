package arbitration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/internal/lib/lists"
)

// mostSteps is how many candidates the next steps name. The detail has them all.
const mostSteps = 10

func (e *entrant) String() string { return fmt.Sprintf("%s (%v/100)", e.id, e.TotalScore) }

func (d *Detail) explainWin(winner *entrant, tied, others []*entrant) string {
	if len(others) == 0 {
		return fmt.Sprintf("%v wins by default, as the only approved candidate.", winner)
	}
	if d.TieBreakerUsed {
		names := lists.Map(tied, (*entrant).String)
		return fmt.Sprintf("%s are within %d points, so they are tied; %s wins %s.", prose.List(names), tieMargin, winner.id, explainTie(winner, *d.TieBreaker))
	}
	second := best(others)
	lead := widestGaps(func(c Category) float64 { return winner.Categories[c.Name] - second.Categories[c.Name] })
	text := fmt.Sprintf("%v wins over %v, with its largest lead in %s.", winner, second, lead)
	if second.TotalScore < d.MinScore {
		text += fmt.Sprintf(" No other candidate reaches the minimum of %v.", d.MinScore)
	}
	return text
}

func explainTie(winner *entrant, step string) string {
	switch step {
	case BySimplicity:
		return fmt.Sprintf("with the highest simplicity score, %v", *winner.Package.SimplicityScore)
	case ByCoverage:
		return fmt.Sprintf("with the higher coverage, %v%%, since simplicity does not settle it", *winner.Package.TestCoverage.Percent())
	default:
		return "as the one listed first, since neither simplicity nor coverage settles it"
	}
}

// widestGaps names the two categories with the largest gap, of those that have one.
func widestGaps(gap func(Category) float64) string {
	widest := lists.Filter(categories[:], func(c Category) bool { return gap(c) > 0 })
	slices.SortStableFunc(widest, func(a, b Category) int { return cmp.Compare(gap(b), gap(a)) })
	var titles []string
	for _, c := range widest[:min(len(widest), 2)] {
		titles = append(titles, strings.Replace(strings.ToLower(c.Title), "tdd", "TDD", 1))
	}
	return prose.List(titles)
}

func explainUnscored(unscored []Unscored) string {
	var parts []string
	for _, c := range categories {
		var ids []string
		for _, u := range unscored {
			if slices.Contains(u.Categories, c.Name) {
				ids = append(ids, u.ID)
			}
		}
		if len(ids) > 0 {
			parts = append(parts, c.Name+" for "+prose.List(ids))
		}
	}
	return "Nobody supplied " + strings.Join(parts, "; ") + "."
}

func (r *rules) explainReturn(entrants []*entrant) string {
	switch {
	case len(entrants) > 0:
		return fmt.Sprintf("No candidate reaches the minimum of %v; the best is %v.", r.minScore, best(entrants))
	case len(r.blocked) > 0:
		return "No candidate was approved by validation."
	default:
		return "The review has no candidates."
	}
}

func (r *rules) returnSteps(entrants []*entrant) []string {
	const longest = 300
	steps := []string{"Return the work to development."}
	for _, e := range entrants[:min(len(entrants), mostSteps)] {
		room := widestGaps(func(c Category) float64 { return c.Most - e.Categories[c.Name] })
		steps = append(steps, fmt.Sprintf("%v has the most to gain in %s.", e, room))
	}
	for _, b := range r.blocked[:min(len(r.blocked), mostSteps)] {
		step := b.ID + " must pass validation"
		if len(b.Blockers) > 0 {
			step += ": " + strings.TrimSuffix(prose.Clip(strings.Join(b.Blockers, "; "), longest), ".")
		}
		steps = append(steps, step+".")
	}
	return steps
}
