package events

import (
	"cmp"
	"math"
	"strconv"
	"strings"
)

// Usage is the tokens, time and cost of some work: one verdict, one answer, or a sum of them.
type Usage struct {
	// InputTokens includes cached tokens, and OutputTokens the model's thinking. Zero means that none were reported.
	InputTokens  int64 `json:"input_tokens,omitzero"`
	OutputTokens int64 `json:"output_tokens,omitzero"`
	// CostUSD is in US dollars. It is nil when the cost is unknown, and 0 only for work that is known to be free.
	CostUSD *float64 `json:"cost_usd,omitempty"`
	// CostIncomplete says that CostUSD is a lower bound, because the cost of some of the work is unknown.
	CostIncomplete bool `json:"cost_incomplete,omitzero"`
	// Seconds is the working time. In a sum, work that ran side by side counts in full.
	Seconds float64 `json:"seconds,omitzero"`
}

// Cost returns the cost in US dollars, and whether that is known to be all of it. A nil usage has an unknown cost.
func (u *Usage) Cost() (usd float64, known bool) {
	if u == nil || u.CostUSD == nil {
		return 0, false
	}
	return *u.CostUSD, !u.CostIncomplete
}

// Tokens returns the input and output tokens together.
func (u *Usage) Tokens() int64 {
	if u == nil {
		return 0
	}
	return u.InputTokens + u.OutputTokens
}

// UsageSum adds up usage. The zero value is the sum of no work.
type UsageSum struct {
	tokensIn, tokensOut int64
	// These are in billionths of a dollar and in milliseconds, so that the order of adding cannot change the sum.
	cost, time float64
	// reported says that at least one piece of work had a usage. unknown says that the cost of at least one is not known.
	reported, unknown bool
}

// Add counts one piece of work. A nil usage is work that reported nothing, so it leaves the cost incomplete.
func (s *UsageSum) Add(u *Usage) {
	cost, known := u.Cost()
	s.unknown = s.unknown || !known
	if u == nil {
		return
	}
	s.reported = true
	s.tokensIn += min(u.InputTokens, math.MaxInt64/2-s.tokensIn)
	s.tokensOut += min(u.OutputTokens, math.MaxInt64/2-s.tokensOut)
	s.cost += math.Round(cost * 1e9)
	s.time += math.Round(u.Seconds * 1e3)
}

// Total returns the sum, or nil if no work reported its usage.
func (s *UsageSum) Total() *Usage {
	if !s.reported {
		return nil
	}
	total := &Usage{InputTokens: s.tokensIn, OutputTokens: s.tokensOut, Seconds: s.time / 1e3}
	if s.cost > 0 || !s.unknown {
		total.CostUSD = new(s.cost / 1e9)
		total.CostIncomplete = s.unknown
	}
	return total
}

// UnmarshalJSON reads a usage as gavel writes it, or as Anthropic's and OpenAI's APIs do.
func (u *Usage) UnmarshalJSON(data []byte) error {
	*u = Usage{}
	return read(data, func(r *reader) { *u = *cmp.Or(r.usage(), u) })
}

// usage returns nil if the value holds no figure. It refuses nothing, because a wrong figure is no reason to lose a vote.
func (r *reader) usage() *Usage {
	if r.next() != '{' {
		r.skip()
		return nil
	}
	var u Usage
	var cached int64
	r.object(func(name string) {
		text := r.optionalText()
		amount, valid := parseAmount(text)
		switch {
		case name == "cost_incomplete":
			u.CostIncomplete = Fold(text) == "true"
		case !valid:
		case name == "input_tokens", name == "prompt_tokens":
			u.InputTokens = int64(amount)
		case name == "cache_creation_input_tokens", name == "cache_read_input_tokens":
			cached += int64(amount)
		case name == "output_tokens", name == "completion_tokens":
			u.OutputTokens = int64(amount)
		case name == "cost_usd":
			u.CostUSD = &amount
		case name == "seconds":
			u.Seconds = amount
		}
	})
	u.InputTokens += cached
	u.CostIncomplete = u.CostIncomplete && u.CostUSD != nil
	if u == (Usage{}) {
		return nil
	}
	return &u
}

// parseAmount rejects a negative number, which could cancel what others have spent, and one that could overflow a sum.
func parseAmount(text string) (float64, bool) {
	const most = 1e15
	amount, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return math.Abs(amount), err == nil && amount >= 0 && amount <= most
}
