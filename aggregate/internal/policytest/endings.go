package policytest

import (
	"iter"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Voted returns a seat whose judge has sent a verdict, with the verdict's word as its word in the tally.
func Voted(judge string, verdict events.Verdict) aggregate.Seat {
	return aggregate.Seat{Judge: judge, Status: events.Counted, Word: verdict.Verdict, Verdict: &verdict, Heard: true}
}

// Endings yields every way in which a hearing can end. Each unheard seat stays silent or sends one of the verdicts. A
// free seat may go to any judge in comers who has no seat yet. A yielded hearing is valid until the next.
func Endings(h aggregate.Hearing, comers []string, verdicts []events.Verdict) iter.Seq[aggregate.Hearing] {
	return func(yield func(aggregate.Hearing) bool) {
		seats := slices.Clone(h.Seats)
		var fill func(i int) bool
		fill = func(i int) bool {
			if i == len(seats) {
				return yield(aggregate.Hearing{Seats: seats})
			}
			more := fill(i + 1)
			for _, judge := range takers(seats, i, comers) {
				for _, verdict := range verdicts {
					seats[i] = Voted(judge, verdict)
					more = more && fill(i+1)
				}
			}
			seats[i] = h.Seats[i]
			return more
		}
		fill(0)
	}
}

// takers returns the judges who can still vote in a seat.
func takers(seats []aggregate.Seat, i int, comers []string) []string {
	switch {
	case seats[i].Heard:
		return nil
	case seats[i].Judge != "":
		return []string{seats[i].Judge}
	}
	return slices.DeleteFunc(slices.Clone(comers), func(judge string) bool {
		return slices.ContainsFunc(seats, func(s aggregate.Seat) bool { return s.Judge == judge })
	})
}

// Unfinished returns a hearing of up to six seats for the judges "a" to "f", in which the first has
// voted and at most three are unheard. The unheard seats are free if free is set. pick(n) chooses from 0 to n-1.
func Unfinished(pick func(n int) int, free bool, verdicts []events.Verdict) aggregate.Hearing {
	var h aggregate.Hearing
	unheard := 0
	for i := range 2 + pick(5) {
		seat := aggregate.Seat{Judge: string(rune('a' + i)), Status: events.Missing}
		switch fate := pick(8); {
		case i > 0 && fate == 0:
			seat.Status = events.Failed
			seat.Heard = true
			seat.Verdict = &events.Verdict{Verdict: events.VerdictFailed}
		case i == 0 || fate > 2 || unheard == 3:
			seat = Voted(seat.Judge, verdicts[pick(len(verdicts))])
		default:
			unheard++
			if free {
				seat.Judge = ""
			}
		}
		h.Seats = append(h.Seats, seat)
	}
	return h
}
