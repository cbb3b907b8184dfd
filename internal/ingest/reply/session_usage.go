package reply

import (
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// Usage returns the tokens, cost and time that the agent reports for its run, or nil.
func (s *Session) Usage() *events.Usage { return s.usage }

// addUsage keeps the usage of an event that ends a run. Each such event gives the total so far.
func (s *Session) addUsage(event *jsondoc.Node) {
	kind := event.Get("type").Text()
	if kind != "result" && kind != "turn.completed" && kind != "" {
		return
	}
	var usage events.Usage
	// Claude Code and Codex have "usage", and Gemini's stream has the same names under "stats".
	for _, name := range []string{"usage", "stats"} {
		if figures := event.Get(name); figures.IsObject() && usage.Tokens() == 0 {
			_ = usage.UnmarshalJSON(figures.JSON()) // it takes any object
		}
	}
	if usage.Tokens() == 0 {
		for _, model := range event.Get("stats", "models").Members() {
			tokens := model.Get("tokens")
			usage.InputTokens += int64(amount(tokens.Get("prompt")) + amount(tokens.Get("tool")))
			usage.OutputTokens += int64(amount(tokens.Get("candidates")) + amount(tokens.Get("thoughts")))
		}
	}
	// Claude Code writes 0 when it crashes or has no price for a model, so 0 is not taken to mean free.
	if cost := amount(event.Get("total_cost_usd")); cost > 0 {
		usage.CostUSD = &cost
	}
	usage.Seconds = amount(event.Get("duration_ms")) / 1000
	if usage != (events.Usage{}) {
		s.usage = &usage
	}
}

// amount returns a plausible count, and 0 for any other value.
func amount(value *jsondoc.Node) float64 {
	const most = 1e12
	if number, ok := value.Number(); ok && number > 0 && number <= most {
		return number
	}
	return 0
}
