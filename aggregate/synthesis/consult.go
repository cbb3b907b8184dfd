package synthesis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Consult asks the synthesizer, unless the rules allow no decision at all.
func (r *rules) Consult(h aggregate.Hearing) aggregate.Consultation {
	if !r.consults {
		return nil
	}
	c := r.newCommittee(h)
	if c.leaderless() {
		return nil
	}
	s := &consultation{committee: c}
	s.baseline, s.detail = c.rule()
	var err error
	s.context, err = jsonv2.Marshal(c.requestContext(s.baseline, s.detail), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		s.fallback = "The request to the synthesizer could not be written (" + err.Error() + ")"
	}
	return s
}

// consultation ends with either an answer or the reason to fall back on the rules.
type consultation struct {
	committee *committee
	baseline  aggregate.Ruling
	detail    *Detail
	context   []byte

	problem  string // why the first answer was sent back
	answer   *reply
	fallback string
}

func (s *consultation) Next() *aggregate.Question {
	if s.answer != nil || s.fallback != "" {
		return nil
	}
	return &aggregate.Question{Role: events.RoleSynthesizer, Context: s.context, Problem: s.problem, Timeout: s.committee.requestTimeout}
}

// Answer refuses nothing. A bad answer uses up one of the synthesizer's two tries, and stays in the evidence.
func (s *consultation) Answer(a *events.Answer) (bool, error) {
	answer, problem := s.read(a)
	switch {
	case problem == "":
		s.answer = answer
	case s.problem == "":
		s.problem = problem
	default:
		s.fallback = "The synthesizer failed twice (" + problem + ")"
	}
	return true, nil
}

func (s *consultation) read(a *events.Answer) (answer *reply, problem string) {
	if a.Error != "" {
		return nil, "the synthesizer could not answer: " + excerpt(a.Error)
	}
	if len(a.Synthesis) == 0 {
		return nil, "the answer has no synthesis"
	}
	answer = new(reply)
	if err := aggregate.ReadFields("synthesis", a.Synthesis, answer); err != nil {
		return nil, events.AsRefusal(err).Message
	}
	answer.Outcome = events.Fold(answer.Outcome)
	return answer, strings.Join(s.committee.checkAnswer(answer), "; ")
}

func (s *consultation) Expire() {
	s.fallback = fmt.Sprintf("The synthesizer did not answer within %s", events.Duration(s.committee.requestTimeout))
}

func (s *consultation) Ruling() aggregate.Ruling {
	ruling := s.baseline
	detail := *s.detail
	c := s.committee
	a := s.answer
	ruling.Detail = &detail
	if a == nil {
		detail.Fallback = s.fallback + ", so the built-in rules decided."
		ruling.Reason += " " + detail.Fallback
		return ruling
	}
	reason := "The synthesizer decided: " + withFullStop(cmp.Or(strings.TrimSpace(a.Reasoning), excerpt(a.ExecutiveSummary)))
	if a.Outcome != ruling.Outcome {
		reason += " The built-in rules would have given " + strings.ReplaceAll(ruling.Outcome, "_", " ") + "."
	}
	detail.Synthesized = true
	detail.Score = a.Score
	detail.ScoreReason = ""
	detail.ExecutiveSummary = strings.TrimSpace(a.ExecutiveSummary)
	detail.WhatIsGood = c.cited(a.WhatIsGood)
	detail.WhatIsConcerning = c.cited(a.WhatIsConcerning)
	detail.KeyQuotes = c.quoted(a.KeyQuotes, detail.KeyQuotes)
	return c.conclude(ruling, a.Outcome, reason)
}

// cited writes bullets as the rules write theirs, with their judges after them.
func (c *committee) cited(bullets []bullet) (texts []string) {
	for _, bullet := range bullets {
		texts = append(texts, strings.TrimSpace(bullet.Text)+named(lists.Filter(c.voters, func(m *member) bool {
			return slices.ContainsFunc(bullet.Cites, func(cite citation) bool { return events.Fold(cite.Judge) == events.Fold(m.Judge) })
		})))
	}
	return texts
}

// quoted spells each judge's name as its seat does. If there are too few quotes, it adds spare ones.
func (c *committee) quoted(chosen, spare []Quote) (quotes []Quote) {
	for i, q := range slices.Concat(chosen, spare) {
		q = Quote{Judge: c.member(q.Judge).Judge, Quote: strings.TrimSpace(q.Quote)}
		repeats := slices.ContainsFunc(quotes, func(old Quote) bool { return old.Judge == q.Judge && strings.Contains(q.Quote, old.Quote) })
		if !repeats && (i < len(chosen) || len(quotes) < fewestQuotes) {
			quotes = append(quotes, q)
		}
	}
	return quotes
}
