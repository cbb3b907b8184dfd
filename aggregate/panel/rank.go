package panel

import (
	"cmp"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// ranker gives merged points their themes and priorities.
type ranker struct {
	hearing     aggregate.Hearing
	detail      *Detail
	outcome     string
	canEscalate func(*events.Point) bool
}

func (r ranker) findings(sources []events.Source) []events.Point {
	const agreement = 3
	points := r.rank(sources, agreement)
	for i := range points {
		points[i].MustFix = r.outcome != Approved && urgent(&points[i])
	}
	return points
}

func (r ranker) suggestions(sources []events.Source) []events.Point {
	const agreement = 2
	return r.rank(sources, agreement)
}

func urgent(p *events.Point) bool { return p.Priority.Rank() >= events.High.Rank() }

// rank merges the sources and sorts the points. A point that at least agreement judges raised is high or above. Within
// one priority, points about security and data come first, and then those that more judges made.
func (r ranker) rank(sources []events.Source, agreement int) []events.Point {
	points := r.hearing.Merge(sources)
	sensitive := map[string]int{} // It is 1 for the id of a sensitive point.
	for i := range points {
		p := &points[i]
		facts := r.gather(p)
		p.Theme = facts.theme.name
		p.Priority = facts.priority(p.Sources, len(p.Judges) >= agreement)
		if facts.sensitive {
			sensitive[p.ID] = 1
		}
	}
	slices.SortStableFunc(points, func(a, b events.Point) int {
		return cmp.Or(b.Priority.Rank()-a.Priority.Rank(), sensitive[b.ID]-sensitive[a.ID], len(b.Judges)-len(a.Judges))
	})
	return points
}

// facts is what a point's sources say, taken together.
type facts struct {
	theme theme
	worst events.Level
	// sensitive says that the point is about security or data.
	sensitive bool
	// decisive says that a judge's rejection makes the point critical.
	decisive               bool
	rejecting, conditional bool
}

func (r ranker) gather(p *events.Point) facts {
	f := facts{worst: p.Priority}
	for i := range p.Sources {
		source := &p.Sources[i]
		own := themeOf(source)
		if i == 0 || own.outranks(f.theme) {
			f.theme = own
		}
		f.sensitive = f.sensitive || own.topic.sensitive()
		f.conditional = f.conditional || slices.Contains(r.detail.Conditional, source.Judge)
		if slices.Contains(r.detail.Rejecting, source.Judge) {
			f.rejecting = true
			f.decisive = f.decisive || r.outcome == Rejected || own.topic.fundamental() || lens(source.Judge).fundamental()
		}
	}
	f.decisive = r.canEscalate(p) && (f.decisive || f.rejecting && f.theme.topic.fundamental())
	return f
}

// unrated reports whether no judge stated a severity for the point. A stated severity is never raised to critical.
func unrated(p *events.Point) bool {
	return !slices.ContainsFunc(p.Sources, func(s events.Source) bool { return s.Severity != "" })
}

func (t topic) fundamental() bool { return t.sensitive() || t == architecture }

func (f facts) priority(sources []events.Source, agreed bool) events.Level {
	switch {
	case f.worst == events.Critical || f.decisive:
		return events.Critical
	case f.worst == events.High || f.rejecting || f.conditional || f.sensitive || agreed:
		return events.High
	case slight(sources):
		return events.Low
	default:
		return events.Medium
	}
}

// slight reports whether a source is minor, and none of the others is of medium severity.
func slight(sources []events.Source) (found bool) {
	for i := range sources {
		if minor(&sources[i]) {
			found = true
		} else if sources[i].Severity == events.Medium {
			return false
		}
	}
	return found
}

type minorWord uint8

const (
	nit minorWord = iota + 1
	denial
)

var minorWords = new(lexicon[minorWord]).
	define(nit, `nit nits nitpick* nitpicky edge-case* corner-case* edgecase*`).
	define(denial, `not isn-t aren-t hardly more-than`)

// minor reports whether a source is of low severity, or is called an edge case or a nit.
func minor(s *events.Source) bool {
	return s.Severity == events.Low || calledNit(s.Category) || calledNit(s.Text) || calledNit(s.Detail)
}

func calledNit(text string) bool {
	const reach = 3 // "not just an edge case"
	denied := 0
	for meaning := range minorWords.read(text) {
		if meaning == nit && denied <= 0 {
			return true
		}
		denied--
		if meaning == denial {
			denied = reach
		}
	}
	return false
}

// strengths merges strengths, and puts the shared ones first.
func (r ranker) strengths(sources []events.Source) []events.Point {
	points := r.hearing.Merge(sources)
	for i := range points {
		p := &points[i]
		p.Theme = cmp.Or(p.Theme, themeOf(&p.Sources[0]).name)
		p.Priority = events.Medium
	}
	return aggregate.Rank(points)
}
