package aggregate

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Findings returns what every seat found, in seat order, without fillers such as "None major.".
func (h Hearing) Findings() []events.Source {
	sources := h.sources(func(v *events.Verdict) []events.Finding { return v.Findings })
	return slices.DeleteFunc(sources, func(s events.Source) bool { return h.dismissed[origin{s.Judge, s.Index}] })
}

// FindingsOf returns what one seat found, without fillers. Unlike Findings, it keeps those that a person has dismissed.
func (h Hearing) FindingsOf(seat Seat) []events.Source {
	return Hearing{Seats: []Seat{seat}, rules: h.rules}.Findings()
}

// origin identifies a finding by its judge and its index in that judge's list.
type origin struct {
	judge string
	index int
}

// Suggestions is like Findings, for the seats' suggestions.
func (h Hearing) Suggestions() []events.Source {
	return h.sources(func(v *events.Verdict) []events.Finding { return v.Suggestions })
}

// Strengths is like Findings, for the seats' strengths.
func (h Hearing) Strengths() []events.Source {
	return h.sources(func(v *events.Verdict) []events.Finding { return v.Strengths })
}

func (h Hearing) sources(list func(*events.Verdict) []events.Finding) []events.Source {
	count := 0
	for _, seat := range h.Seats {
		if seat.Verdict != nil {
			count += len(list(seat.Verdict))
		}
	}
	sources := slices.Grow([]events.Source(nil), count)
	for _, seat := range h.Seats {
		if seat.Verdict == nil {
			continue
		}
		for i, f := range list(seat.Verdict) {
			source := events.Source{
				Judge: seat.Judge, Index: i, Text: f.Text(), Severity: f.Severity, Category: f.Category,
				Path: f.Path, Line: f.Line, Suggestion: f.Suggestion, Structural: f.Structural,
				Tool: seat.Verdict.Tool, Rule: f.Rule, EndLine: f.EndLine, Replacement: f.Replacement,
			}
			if h.core() != latestRules {
				source.EarlierRules = max(h.core().stamp, 1)
			}
			if f.Title != "" {
				source.Detail = f.Detail
			}
			if !h.core().isFiller(f) {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// Merge groups the sources that say the same thing in different words. It sets each point's id, title, place and
// judges. A point's theme is the first category among its sources, and its priority is their worst severity. The policy
// may change both.
//
// The grouping follows the rules that the review opened under, so a replay gives the same points.
func (h Hearing) Merge(sources []events.Source) []events.Point {
	return h.core().merge(h.core().merger, sources)
}

// MergeLoosely is like Merge, but joins long findings more readily. Use it in a policy that sets aside findings that
// too few judges raised, because there a missed merge can hide a real problem.
func (h Hearing) MergeLoosely(sources []events.Source) []events.Point {
	return h.core().merge(h.core().looseMerger, sources)
}

// Merge is like Hearing.Merge, for sources that came from a Hearing. If none did, it uses the latest rules, which may
// change in a new release and so break replay. A policy that builds its own sources should call Hearing.Merge.
func Merge(sources []events.Source) []events.Point {
	for _, source := range sources {
		if source.EarlierRules != 0 {
			return Hearing{rules: rulesOf(source.EarlierRules)}.Merge(sources)
		}
	}
	return Hearing{}.Merge(sources)
}

func (rs *ruleset) merge(merger merge.Rules, sources []events.Source) []events.Point {
	groups := merger.Group(sourceItems(sources))
	points := make([]events.Point, len(groups))
	taken := map[uint32]bool{}
	for n, group := range groups {
		p := pointOf(sources, group)
		p.Title = rs.pointTitle(p.Sources)
		id := hashPoint(&p)
		for taken[id] {
			id++
		}
		taken[id] = true
		p.ID = hex.EncodeToString(binary.BigEndian.AppendUint32(nil, id))
		points[n] = p
	}
	return points
}

// pointOf gathers a group's sources, the leading one first. The point's judges are in seat order. It sorts the group.
func pointOf(sources []events.Source, group []int) events.Point {
	p := events.Point{Sources: make([]events.Source, 0, len(group))}
	for _, i := range group {
		source := sources[i]
		p.Sources = append(p.Sources, source)
		p.Theme = cmp.Or(p.Theme, events.Fold(source.Category))
		if p.Path == "" {
			p.Path = source.Path
			p.Line = source.Line
		}
	}
	p.Priority = worstSeverity(p.Sources)
	p.Judges = make([]string, 0, min(len(group), events.MaxSeats))
	slices.Sort(group)
	for _, i := range group {
		p.Judges = lists.AppendNew(p.Judges, sources[i].Judge)
	}
	return p
}

// titleWithAdvisories is the leading source's text, with any advisory ids that it lacks in front. A dependency scanner
// often has the id only in its rule, and gives the same message for each vulnerability of a package.
func titleWithAdvisories(sources []events.Source) string {
	const most = 3
	title := sources[0].Text
	var missing []string
	for _, s := range sources {
		for _, id := range (merge.Item{Rule: s.Rule, Title: s.Text, Detail: s.Detail}).Advisories() {
			if len(missing) < most && !slices.Contains(missing, id) && !strings.Contains(events.Fold(title), events.Fold(id)) {
				missing = append(missing, id)
			}
		}
	}
	if len(missing) == 0 {
		return title
	}
	return strings.Join(missing, ", ") + ": " + title
}

func hashPoint(p *events.Point) uint32 {
	hash := fnv.New32a()
	for _, part := range [...]string{events.Fold(p.Title), "\x00", p.Path, "\x00", strconv.Itoa(p.Line), p.Sources[0].Rule} {
		_, _ = hash.Write([]byte(part))
	}
	return hash.Sum32()
}

// Rank sorts points by priority, and within one by how many judges agree. A
// point without a priority becomes events.Medium. Ties keep their order.
func Rank(points []events.Point) []events.Point {
	for i := range points {
		points[i].Priority = cmp.Or(points[i].Priority, events.Medium)
	}
	slices.SortStableFunc(points, func(a, b events.Point) int {
		return cmp.Or(b.Priority.Rank()-a.Priority.Rank(), len(b.Judges)-len(a.Judges))
	})
	return points
}

// compareWithPrevious marks each finding as new or persisting, and returns the previous ones that are gone.
func (rs *ruleset) compareWithPrevious(findings, previous []events.Point) (resolved []events.Point) {
	if len(previous) == 0 {
		return nil
	}
	for i := range findings {
		findings[i].Change = events.ChangeNew
	}
	for n, match := range rs.merger.Match(mergeItems(previous), mergeItems(findings)) {
		if match >= 0 {
			findings[match].Change = events.ChangePersists
			continue
		}
		gone := previous[n]
		gone.Change = ""
		gone.MustFix = false
		resolved = append(resolved, gone)
	}
	return resolved
}

func mergeItems(points []events.Point) []merge.Item {
	return lists.Map(points, func(p events.Point) merge.Item {
		var leader events.Source
		if len(p.Sources) > 0 {
			leader = p.Sources[0]
		}
		return merge.Item{Title: p.Title, Path: p.Path, Line: p.Line, Detail: leader.Detail, Category: leader.Category, Tool: leader.Tool, Rule: leader.Rule}
	})
}

func sourceItems(sources []events.Source) []merge.Item {
	return lists.Map(sources, func(s events.Source) merge.Item {
		return merge.Item{
			Judge: s.Judge, Title: s.Text, Detail: s.Detail, Category: s.Category,
			Tool: s.Tool, Rule: s.Rule, Path: s.Path, Line: s.Line, EndLine: s.EndLine,
		}
	})
}
