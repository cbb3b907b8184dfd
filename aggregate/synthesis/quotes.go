package synthesis

import (
	"cmp"
	"slices"
)

const (
	fewestQuotes = 3
	mostQuotes   = 6
)

// keyQuotes quotes each judge who has something to report, strongest first.
// Further findings, and last plain approvals, are used only if there are too few quotes.
func (c *committee) keyQuotes() []Quote {
	var quotes []Quote
	add := func(limit int, judge, text string) {
		if quote := (Quote{Judge: judge, Quote: excerpt(text)}); len(quotes) < limit && quote.Quote != "" && !slices.Contains(quotes, quote) {
			quotes = append(quotes, quote)
		}
	}
	voters := c.bySignal()
	for _, m := range voters {
		if m.signal() == 0 {
			continue
		}
		// Where there is plenty to quote, a judge with only small things to say is left out.
		limit := mostQuotes
		if m.signal() < highSignal {
			limit = fewestQuotes
		}
		text := m.Verdict.Reasoning
		if excerpt(text) == "" && len(m.findings) > 0 {
			text = slices.MinFunc(m.findings, worstFirst).Text
		}
		add(limit, m.Judge, text)
	}
	findings := slices.SortedStableFunc(slices.Values(c.findings), worstFirst)
	for _, f := range findings {
		add(fewestQuotes, f.Judge, f.Text)
	}
	for _, m := range voters {
		add(fewestQuotes, m.Judge, m.Verdict.Reasoning)
	}
	for _, f := range findings {
		add(fewestQuotes, f.Judge, f.Detail)
	}
	for _, s := range slices.Concat(c.hearing.Suggestions(), c.hearing.Strengths()) {
		add(fewestQuotes, s.Judge, s.Text)
	}
	return quotes
}

func worstFirst(a, b finding) int {
	return cmp.Or(b.priority().Rank()-a.priority().Rank(), b.stage-a.stage)
}

// highSignal is the signal of a high finding.
const highSignal = 4

// signal is how strongly a judge's view affects the outcome. It is 0 for a plain approval.
func (m *member) signal() int {
	signal := 0
	if len(m.findings) > 0 {
		signal = [...]int{1, 1, highSignal, 3 * highSignal}[slices.MinFunc(m.findings, worstFirst).priority().Rank()-1]
	}
	switch {
	case m.blocks() || m.aimGrade != nil && *m.aimGrade <= failingAimGrade:
		return signal + highSignal + m.stage
	case m.countsAs == Concerns || m.aimGrade != nil && *m.aimGrade < passingAimGrade:
		return signal + m.stage
	case m.aimGrade != nil:
		return signal + 1
	}
	return signal
}

func (c *committee) bySignal() []*member {
	return slices.SortedStableFunc(slices.Values(c.voters), func(a, b *member) int { return cmp.Or(b.signal()-a.signal(), b.stage-a.stage) })
}
