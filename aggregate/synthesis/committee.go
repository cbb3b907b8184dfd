package synthesis

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// committee is a Hearing, prepared for this policy's rules. It holds each judge's own findings and no merged ones, so
// no outcome or figure can depend on how they are merged.
type committee struct {
	*rules
	hearing aggregate.Hearing
	seats   []*member // every seat that has a judge
	voters  []*member
	// findings are the voters'. The findings of a judge that failed or abstained do not count.
	findings []finding
	// grader gave the lowest aim grade. It is nil if nobody gave one.
	grader *member
}

type member struct {
	aggregate.Seat
	stage    int
	countsAs string
	aimGrade *float64
	findings []finding
}

type finding struct {
	events.Source
	// level is the severity at the review's bar.
	level events.Level
	stage int
}

func (r *rules) newCommittee(h aggregate.Hearing) *committee {
	c := &committee{rules: r, hearing: h}
	for _, seat := range h.Seats {
		if seat.Judge == "" {
			continue
		}
		m := r.seat(h, seat)
		c.seats = append(c.seats, m)
		if !seat.Voted() {
			continue
		}
		c.voters = append(c.voters, m)
		c.findings = append(c.findings, m.findings...)
		if m.aimGrade != nil && (c.grader == nil || *m.aimGrade < *c.grader.aimGrade) {
			c.grader = m
		}
	}
	return c
}

func (r *rules) seat(h aggregate.Hearing, seat aggregate.Seat) *member {
	v := cmp.Or(seat.Verdict, &events.Verdict{})
	m := &member{Seat: seat, stage: cmp.Or(r.stages[events.Fold(seat.Judge)], min(v.Stage, leads), specialists)}
	for _, source := range h.FindingsOf(seat) {
		m.findings = append(m.findings, finding{Source: source, level: r.bar.severity(source), stage: m.stage})
	}
	if !seat.Voted() {
		return m
	}
	m.countsAs = seat.Word
	m.aimGrade = aimGradeOf(v)
	if seat.Word == Block && len(m.findings) > 0 && lists.Count(m.findings, finding.minor) == len(m.findings) {
		m.countsAs = Concerns
	}
	return m
}

var aimAlignment = regexp.MustCompile(`(?i)^[\s*_]*aim[ -]alignment[\s*_]*:[\s*_]*(\d+(?:\.\d+)?)\s*/\s*10(?:$|\D)`)

func aimGradeOf(v *events.Verdict) *float64 {
	if v.AimScore != nil {
		return v.AimScore
	}
	if m := aimAlignment.FindStringSubmatch(v.Reasoning); m != nil {
		if grade, err := strconv.ParseFloat(m[1], 64); err == nil && grade <= bestScore {
			return &grade
		}
	}
	return nil
}

func (f finding) critical() bool   { return f.level == events.Critical }
func (f finding) high() bool       { return f.level == events.High }
func (f finding) structural() bool { return f.high() && f.Structural }

// minor is false for a finding without a severity, because nobody said that it is minor.
func (f finding) minor() bool { return f.level == events.Medium || f.level == events.Low }

// priority is the level, with medium for a finding that is not rated.
func (f finding) priority() events.Level { return cmp.Or(f.level, events.Medium) }

func (m *member) describe() Member {
	return Member{Judge: m.Judge, Stage: m.stage, CountsAs: m.countsAs}
}

func (m *member) blocks() bool   { return m.countsAs == Block }
func (m *member) unbacked() bool { return m.Word == Block && !m.blocks() }

// seniorConcern reports whether a specialist or a lead has concerns.
func (m *member) seniorConcern() bool { return m.countsAs == Concerns && m.stage > peers }

func (c *committee) aimGrade() *float64 {
	if c.grader == nil {
		return nil
	}
	return c.grader.aimGrade
}

// missesAims reports whether the aim grade is low enough to block.
func (c *committee) missesAims() bool {
	return c.grader != nil && *c.grader.aimGrade <= failingAimGrade
}

// fallsShortOfAims reports whether the aim grade is too low for a full approval.
func (c *committee) fallsShortOfAims() bool {
	return c.grader != nil && *c.grader.aimGrade < passingAimGrade
}

// allBlock reports whether every voting judge blocks, with or without a finding to back it. Nobody then supports the change.
func (c *committee) allBlock() bool {
	return c.unanimityBlocks && len(c.voters) > 0 && !slices.ContainsFunc(c.voters, func(m *member) bool { return m.Word != Block })
}

func (c *committee) unfilled() int { return len(c.hearing.Seats) - len(c.voters) }

// leaderless reports whether the params name leads and none of them voted.
func (c *committee) leaderless() bool {
	return len(c.leads) > 0 && !slices.ContainsFunc(c.voters, func(m *member) bool { return c.stages[events.Fold(m.Judge)] == leads })
}

// member returns the seat of a judge, however the name is cased, or nil.
func (c *committee) member(judge string) *member {
	return lists.Find(c.seats, func(m *member) bool { return events.Fold(m.Judge) == events.Fold(judge) })
}
