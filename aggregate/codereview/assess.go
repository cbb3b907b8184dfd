package codereview

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// assessment is a review's merged findings, each with its standing.
type assessment struct {
	*rules
	hearing aggregate.Hearing
	panel   int
	// meanPrecision is explained at support.meanPrecision.
	meanPrecision float64
	// listed counts the in-scope findings of each judge, except scanners.
	listed    map[string]int
	findings  []events.Point
	dismissed []events.Dismissed
	// ids are those of the findings.
	ids          map[string]bool
	expired      []Ignore
	verification *Verification
}

// assess gives each finding its standing. It sets sources aside before merging, and merges those only if they were set
// aside for the same reason. So a blocking finding can never be hidden inside one that is out of scope or ignored.
func (r *rules) assess(h aggregate.Hearing) *assessment {
	panel := panelOf(h)
	a := &assessment{
		rules: r, hearing: h, panel: len(panel), meanPrecision: r.params.meanPrecision(panel),
		listed: map[string]int{}, ids: map[string]bool{},
	}
	ignores := a.liveIgnores()
	var inScope []events.Source
	var outside, ignored reasons
	for _, source := range r.sources(h) {
		if why := r.outOfScope(source); why != "" {
			outside.add(why, source)
		} else if why := ignores.excuse(&source); why != "" {
			ignored.add(why, source)
		} else {
			inScope = append(inScope, source)
			if !isScanned(source) {
				a.listed[source.Judge]++
			}
		}
	}
	merged := a.merge(inScope)
	dismissals := h.Dismissals(merged)
	for i, point := range merged {
		if excuse := ignores.excuseMerged(&point); excuse != nil {
			a.addExcused(point, excuse)
		} else if dismissals[i] != nil {
			a.addDismissed(point, *dismissals[i])
		} else {
			a.addWeighed(point)
		}
	}
	a.addAll(ignored, events.StandingIgnored)
	a.addAll(outside, events.StandingOutOfScope)
	return a
}

// merge groups the findings in scope. In a small panel every finding is reported anyway,
// so a doubtful merge gains nothing there, and could hide a finding.
func (a *assessment) merge(sources []events.Source) []events.Point {
	if a.panel <= smallPanel {
		return a.hearing.Merge(sources)
	}
	return a.hearing.MergeLoosely(sources)
}

// reasons groups sources by why they are set aside, in the order in which the reasons first came up.
type reasons struct {
	order   []string
	sources map[string][]events.Source
}

func (r *reasons) add(why string, source events.Source) {
	if r.sources == nil {
		r.sources = map[string][]events.Source{}
	}
	if r.sources[why] == nil {
		r.order = append(r.order, why)
	}
	r.sources[why] = append(r.sources[why], source)
}

func (a *assessment) addAll(r reasons, standing events.Standing) {
	for _, why := range r.order {
		for _, point := range a.hearing.Merge(r.sources[why]) {
			a.add(point, standing, why)
		}
	}
}

// addExcused adds a merged finding that an ignore rule names. Blocking sources that the rule does not cover are split off and weighed as usual.
func (a *assessment) addExcused(point events.Point, e *excuse) {
	var covered, others []events.Source
	for _, source := range point.Sources {
		if !a.params.blocks(severity(source)) || e.covers(source) {
			covered = append(covered, source)
		} else {
			others = append(others, source)
		}
	}
	if len(others) == 0 {
		a.add(point, events.StandingIgnored, e.why)
		return
	}
	for _, part := range a.hearing.Merge(others) {
		a.addWeighed(part)
	}
	for _, part := range a.hearing.Merge(covered) {
		a.add(part, events.StandingIgnored, e.why)
	}
}

func (a *assessment) addDismissed(point events.Point, dismissal events.Dismissed) {
	dismissal.Finding = a.complete(point, events.StandingIgnored, because("Dismissed by "+dismissal.By, dismissal.Reason))
	a.dismissed = append(a.dismissed, dismissal)
}

// addWeighed reports a finding if it has enough support, or needs none.
func (a *assessment) addWeighed(point events.Point) {
	raised := fmt.Sprintf("Raised by %d of %d judges", len(point.Judges), a.panel)
	scanned := slices.IndexFunc(point.Sources, isScanned)
	severe := slices.IndexFunc(point.Sources, func(s events.Source) bool { return isSevere(s) && s.Severity == worst(point.Sources) })
	switch enough := a.support(&point).enough(); {
	case scanned >= 0:
		a.add(point, events.StandingReported, "Found by the scanner "+point.Sources[scanned].Tool+".")
	case enough && len(point.Judges) > 1:
		a.add(point, events.StandingReported, raised+".")
	case severe >= 0:
		source := point.Sources[severe]
		a.add(point, events.StandingReported, fmt.Sprintf("%s's finding is %s, so it needs no second judge.", source.Judge, source.Severity))
	case a.panel <= smallPanel:
		a.add(point, events.StandingReported, "In a panel of one or two, a finding needs no second judge.")
	case enough:
		a.add(point, events.StandingReported, point.Judges[0]+" is precise enough to need no second judge.")
	case len(point.Judges) >= needed(a.panel):
		a.add(point, events.StandingUnconfirmed, raised+", who count for less because of their long lists or low precision.")
	default:
		a.add(point, events.StandingUnconfirmed, fmt.Sprintf("%s; it takes %d.", raised, needed(a.panel)))
	}
}

func (a *assessment) add(point events.Point, standing events.Standing, why string) {
	a.findings = append(a.findings, a.complete(point, standing, why))
}

func (a *assessment) complete(point events.Point, standing events.Standing, why string) events.Point {
	point.Standing = standing
	point.Why = why
	point.Priority = worst(point.Sources)
	point.Confidence = a.support(&point).confidence()
	// Ids are unique within one merge, and the findings come from several.
	for a.ids[point.ID] {
		id, _ := strconv.ParseUint(point.ID, 16, 32)
		point.ID = fmt.Sprintf("%08x", uint32(id)+1)
	}
	a.ids[point.ID] = true
	return point
}

func (a *assessment) support(point *events.Point) support {
	s := support{panel: a.panel, reviewers: len(a.listed), meanPrecision: a.meanPrecision}
	for _, judge := range point.Judges {
		v := a.params.supporter(judge)
		v.listed = a.listed[judge]
		v.scanner = slices.ContainsFunc(point.Sources, func(s events.Source) bool { return s.Judge == judge && isScanned(s) })
		s.supporters = append(s.supporters, v)
	}
	return s
}

// panelOf names the judges who could have confirmed another's finding. Scanners are left out, because they report only what their rules cover.
func panelOf(h aggregate.Hearing) []string {
	var judges []string
	for _, seat := range h.Seats {
		if v := seat.Verdict; v != nil && v.Tool == "" && (seat.Voted() || len(v.Findings) > 0) {
			judges = append(judges, seat.Judge)
		}
	}
	return judges
}

func (p *Params) supporter(judge string) supporter {
	precision, measured := p.Precision[events.Fold(judge)]
	return supporter{precision: precision, measured: measured}
}

func (p *Params) meanPrecision(panel []string) float64 {
	if len(p.Precision) == 0 || len(panel) == 0 {
		return 0
	}
	sum := 0.0
	for _, judge := range panel {
		sum += p.supporter(judge).chance()
	}
	return sum / float64(len(panel))
}
