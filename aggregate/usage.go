package aggregate

import "github.com/gavel/gavel/events"

// Usage is the tokens, time and cost of the seat's verdicts in this attempt, including replaced ones. It is nil if none reported any.
func (s Seat) Usage() *events.Usage { return s.spent.Total() }

// usage is the review's tokens, time and cost so far. A verdict that reports no usage makes the cost incomplete. An
// answer that reports none does not, because most answers come from people.
func (r *Review) usage() *events.Usage {
	var sum events.UsageSum
	for i := range r.seats {
		if seat := &r.seats[i]; seat.spent != (events.UsageSum{}) {
			sum.Add(seat.spent.Total())
		}
	}
	for _, answer := range r.answers {
		if answer.Usage != nil {
			sum.Add(answer.Usage)
		}
	}
	return sum.Total()
}
