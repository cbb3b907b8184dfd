//go:build unix

package main

import (
	"slices"
	"time"
)

// ending is the expected result of a review's stored events. It is worked out from the documented rules, with none of gavel's code.
type ending struct {
	trigger  string
	openedAt time.Time
	// passing is the label that passed in settingsPipeline when the review opened there.
	passing  string
	evidence []uint64
	// votes has each heard judge's last verdict, and sent has the sequences of all its accepted ones.
	votes map[string]ballot
	sent  map[string][]uint64
	// overridden is the gate that an authority has set.
	overridden           string
	accepted, duplicates int
	refused              []uint64
}

// stored is an event of the plan at one place in the log.
type stored struct {
	*event
	message
	// passing is the label that passes in settingsPipeline, under the settings in force at this place in the log.
	passing string
}

func (r *review) ending(logs map[*review][]stored) ending {
	end := ending{votes: map[string]ballot{}, sent: map[string][]uint64{}}
	if r.earlier != nil {
		end.inherit(r.earlier.ending(logs))
	}
	accepted := map[*event]bool{}
	for _, s := range logs[r] {
		if end.openedAt.IsZero() {
			end.openedAt = s.time
			end.passing = s.passing
		}
		if end.trigger == "" && !s.time.Before(end.openedAt.Add(r.timeout)) {
			end.trigger = "timeout"
		}
		switch {
		case r.next != nil && s.event == r.next.events[0]:
			end.supersede(s.sequence)
		case accepted[s.event]:
			end.duplicates++
		case s.role == isBad || end.trigger != "" && s.role != overrides:
			end.refused = append(end.refused, s.sequence)
		default:
			accepted[s.event] = true
			end.accept(s, len(r.seats))
		}
	}
	if end.trigger == "" {
		end.trigger = "timeout"
	}
	return end
}

func (e *ending) accept(s stored, seats int) {
	e.accepted++
	if s.role == overrides {
		e.overridden = s.word
		return
	}
	e.evidence = append(e.evidence, s.sequence)
	if s.role == cancels {
		e.trigger = "cancelled"
	}
	if s.role == votes {
		e.votes[s.sender] = s.ballot
		e.sent[s.sender] = append(e.sent[s.sender], s.sequence)
	}
	if len(e.votes) == seats {
		e.trigger = "all"
	}
}

// supersede cancels a review that is still open when its next attempt opens.
func (e *ending) supersede(sequence uint64) {
	if e.trigger == "" {
		e.trigger = "cancelled"
		e.evidence = append(e.evidence, sequence)
	}
}

// inherit takes the votes of an earlier attempt at the same revision, but not its failures.
func (e *ending) inherit(earlier ending) {
	for judge, b := range earlier.votes {
		if b.word != "failed" {
			e.votes[judge] = b
			e.evidence = append(e.evidence, earlier.sent[judge]...)
		}
	}
	slices.Sort(e.evidence)
}

// cast returns the votes that count.
func (e *ending) cast() (cast []ballot) {
	for _, b := range e.votes {
		if b.word != "failed" {
			cast = append(cast, b)
		}
	}
	return cast
}

// status is what the decision must say of a seat.
func (e *ending) status(judge string) string {
	switch b, heard := e.votes[judge]; {
	case !heard:
		return "missing"
	case b.word == "failed":
		return "failed"
	default:
		return "counted"
	}
}
