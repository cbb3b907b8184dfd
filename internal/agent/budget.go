package agent

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/report"
)

// ErrBudget says that a task was not done because the run may spend no more.
var ErrBudget = errors.New("the budget stopped the run")

// Budget is what one run may spend, and what it has spent. A nil budget has no limit.
type Budget struct {
	limits config.Budget

	mu    sync.Mutex
	spent events.UsageSum
	// unpriced is the name of the first agent whose cost could not be worked out.
	unpriced string
	// sending holds the tasks that have a reply which the budget allowed, but have not sent it yet. The run must not stop before they do.
	sending map[*assignment]bool
}

// NewBudget returns a budget of which nothing is spent.
func NewBudget(limits config.Budget) *Budget {
	return &Budget{limits: limits, sending: map[*assignment]bool{}}
}

// check returns an ErrBudget if no more may be spent.
func (b *Budget) check() error {
	if b == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.exhausted()
}

func (b *Budget) exhausted() error {
	spent := b.spent.Total()
	cost, _ := spent.Cost()
	switch {
	case b.limits.CostUSD > 0 && cost >= b.limits.CostUSD:
		return fmt.Errorf("%w at %s of %s; raise --budget-usd", ErrBudget, report.Dollars(cost), report.Dollars(b.limits.CostUSD))
	case b.limits.Tokens > 0 && spent.Tokens() >= int64(b.limits.Tokens):
		return fmt.Errorf("%w at %d of %d tokens; raise --budget-tokens", ErrBudget, spent.Tokens(), b.limits.Tokens)
	case b.limits.CostUSD > 0 && b.unpriced != "":
		return fmt.Errorf("%w, because the cost of the agent %s is unknown; give it a price, or have it report its cost", ErrBudget, b.unpriced)
	}
	return nil
}

// admit returns an ErrBudget if the task may not make another call.
func (b *Budget) admit(w *assignment) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if w.agent.model != nil && w.agent.Price == nil {
		b.unpriced = cmp.Or(b.unpriced, w.agent.Name)
	}
	err := b.exhausted()
	if err == nil {
		delete(b.sending, w)
	}
	return err
}

// record adds a call that began at start to the task's usage and to the budget. It returns an ErrBudget if another task used up
// the budget during the call. The caller then drops the reply, so that the result does not depend on how quickly the run stops.
func (w *assignment) record(reported *events.Usage, start time.Time, answered bool) error {
	usage := w.agent.priced(reported)
	usage.Seconds = time.Since(start).Seconds()
	w.spent.Add(usage)
	return w.budget.charge(w, usage, answered)
}

// charge adds a call to the budget, and returns an ErrBudget if the budget was already used up. An unknown cost
// counts against the agent only if the call was answered.
func (b *Budget) charge(w *assignment, usage *events.Usage, answered bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.exhausted()
	b.spent.Add(usage)
	if _, known := usage.Cost(); answered && !known {
		b.unpriced = cmp.Or(b.unpriced, w.agent.Name)
	}
	if err == nil {
		b.sending[w] = true
	} else {
		delete(b.sending, w)
	}
	return err
}

// finish marks a task as ended, and reports whether to stop the other running tasks. That is so once the budget
// is used up and every reply that it paid for has been sent.
func (b *Budget) finish(w *assignment) (stop bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.sending, w)
	return len(b.sending) == 0 && b.exhausted() != nil
}

// priced returns a copy of a call's usage, with the cost filled in if it can be known. A reported cost wins over the agent's configured price.
func (a *agent) priced(reported *events.Usage) *events.Usage {
	const million = 1e6
	usage := *cmp.Or(reported, new(events.Usage))
	switch p := a.Price; {
	case usage.CostUSD != nil:
	case a.tool.IsLinter(), p != nil && *p.Input == 0 && *p.Output == 0:
		usage.CostUSD = new(0.0)
	case p != nil && usage.Tokens() > 0:
		usage.CostUSD = new((float64(usage.InputTokens)**p.Input + float64(usage.OutputTokens)**p.Output) / million)
	}
	return &usage
}
