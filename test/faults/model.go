//go:build unix

package main

import "time"

// ending is what the contract says that a review's stored events come to, worked out with none of gavel's code.
type ending struct {
	trigger  string
	openedAt time.Time
	evidence []uint64
	// votes has each heard judge's last word, which is "" under a policy that has none.
	votes      map[string]string
	duplicates int
	refused    []uint64
}

// stored is an event of the plan at one place in the log.
type stored struct {
	*event
	message
}

func (r *review) ending(log []stored) ending {
	end := ending{votes: map[string]string{}}
	accepted := map[*event]bool{}
	for _, s := range log {
		if end.openedAt.IsZero() {
			end.openedAt = s.time
		}
		if end.trigger == "" && !s.time.Before(end.openedAt.Add(r.timeout)) {
			end.trigger = "timeout"
		}
		switch {
		case accepted[s.event]:
			end.duplicates++
			continue
		case s.role == isBad || end.trigger != "":
			end.refused = append(end.refused, s.sequence)
			continue
		case s.role == cancels:
			end.trigger = "cancelled"
		case s.role == votes:
			end.votes[s.sender] = s.word
			if len(end.votes) == len(r.seats) {
				end.trigger = "all"
			}
		}
		accepted[s.event] = true
		end.evidence = append(end.evidence, s.sequence)
	}
	if end.trigger == "" {
		end.trigger = "timeout"
	}
	return end
}

// status is what the decision must say of a seat.
func (e ending) status(judge string) string {
	switch word, heard := e.votes[judge]; {
	case !heard:
		return "missing"
	case word == "failed":
		return "failed"
	default:
		return "counted"
	}
}
