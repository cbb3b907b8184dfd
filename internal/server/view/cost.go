package view

import (
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	"github.com/gavel/gavel/internal/scorecard"
)

// Costs are what some reviews took, in all and for each judge.
type Costs struct {
	// Total also has the agents who answered requests.
	Total  Cost   `json:"total"`
	Judges []Cost `json:"judges"`
}

// Cost is a usage, with its cost in words.
type Cost struct {
	// Judge is empty in a total.
	Judge string `json:"judge,omitempty"`
	// Text is such as "$0.25", "at least $0.25" or "unknown".
	Text  string        `json:"text"`
	Usage *events.Usage `json:"usage,omitempty"`
}

// newCosts returns nil if no tokens and no cost were reported.
func newCosts(total *events.Usage, judges []Cost) *Costs {
	if !report.HasSpending(total) {
		return nil
	}
	return &Costs{costOf("", total), judges}
}

func costOf(judge string, u *events.Usage) Cost { return Cost{judge, report.Cost(u), u} }

// worked reports whether a judge's seat can have cost anything in this attempt.
func worked(judge *events.Judge) bool {
	return judge.Usage != nil || judge.Status != events.Missing && judge.InheritedFrom == "" && !isPerson(judge)
}

func reviewCosts(s *aggregate.Status) *Costs {
	var judges []Cost
	for _, judge := range s.Judges {
		if worked(&judge) {
			judges = append(judges, costOf(judge.Judge, judge.Usage))
		}
	}
	return newCosts(s.Usage, judges)
}

// ScorecardCosts returns the costs of the reviews that were scored, or nil.
func ScorecardCosts(card scorecard.Scorecard) *Costs {
	return newCosts(card.Panel.Usage, lists.Map(card.Judges, func(judge scorecard.Judge) Cost { return costOf(judge.Judge, judge.Usage) }))
}

// BatchCosts adds up a batch's decisions, one at a time.
type BatchCosts struct {
	batch  *events.Batch
	added  int
	total  events.UsageSum
	judges map[string]*events.UsageSum
}

// NewBatchCosts returns an empty sum, with a part for each judge that the batch lists.
func NewBatchCosts(b *events.Batch) *BatchCosts {
	sum := &BatchCosts{batch: b, judges: map[string]*events.UsageSum{}}
	for _, judge := range b.Judges {
		sum.judges[events.Fold(judge.Judge)] = new(events.UsageSum)
	}
	return sum
}

// Add counts one decision.
func (c *BatchCosts) Add(d *events.Decision) {
	c.added++
	anyWorked := false
	for _, judge := range d.Judges {
		if !worked(&judge) {
			continue
		}
		anyWorked = true
		if sum := c.judges[events.Fold(judge.Judge)]; sum != nil {
			sum.Add(judge.Usage)
		}
	}
	if anyWorked || d.Usage != nil {
		c.total.Add(d.Usage)
	}
}

// Costs returns the sum, or nil. It is a lower bound if some of the batch's decisions were erased.
func (c *BatchCosts) Costs() *Costs {
	total := func(sum events.UsageSum) *events.Usage {
		if c.added < c.batch.Decided {
			sum.Add(nil)
		}
		return sum.Total()
	}
	var judges []Cost
	for _, judge := range c.batch.Judges {
		if judge.Heard > 0 {
			judges = append(judges, costOf(judge.Judge, total(*c.judges[events.Fold(judge.Judge)])))
		}
	}
	return newCosts(total(c.total), judges)
}
