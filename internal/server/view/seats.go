package view

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Seat is a judge, and what its verdict is worth under the review's rules.
type Seat struct {
	events.Judge
	State Badge `json:"state"`
	// Person is the name to show if this seat is a person's. Otherwise it is empty.
	Person string `json:"person,omitempty"`
	// Items are its votes or scores on the review's items, sorted by id.
	Items []ItemVote `json:"items,omitempty"`
}

// ItemVote is a judge's verdict on one item.
type ItemVote struct {
	Item string `json:"item"`
	events.ItemVerdict
	Tone doc.Tone `json:"tone"`
}

func seatsOf(s *aggregate.Status) []Seat {
	seats := make([]Seat, len(s.Judges))
	for i, judge := range s.Judges {
		seats[i] = Seat{Judge: judge, State: seatState(s, &judge)}
		if isPerson(&judge) {
			seats[i].Person = personName(s)
		}
		verdict := s.Verdicts[judge.Judge]
		if verdict == nil {
			continue
		}
		for _, id := range lists.SortedKeys(verdict.Items) {
			item := verdict.Items[id]
			seats[i].Items = append(seats[i].Items, ItemVote{id, item, stanceTone(events.StanceOf(item.Verdict))})
		}
	}
	return seats
}

func seatState(s *aggregate.Status, judge *events.Judge) Badge {
	switch {
	case slices.Contains(s.Awaited, judge.Judge), isPerson(judge) && s.Decision == nil:
		return Badge{"Awaited", Busy}
	case judge.Status == events.Missing:
		return Badge{"No vote", doc.Warning}
	case judge.Status == events.Failed:
		return Badge{"Failed to vote", doc.Warning}
	case judge.Status == events.Abstained:
		return Badge{"Abstained", doc.Muted}
	}
	stance := events.StanceOf(judge.Verdict)
	verdict := s.Verdicts[judge.Judge]
	if reader, ok := s.Rules.(aggregate.StanceReader); ok && verdict != nil {
		stance = reader.Stance(verdict)
	}
	score := ""
	if judge.Score != nil {
		score = strconv.FormatFloat(*judge.Score, 'g', 6, 64)
	}
	state := Badge{cmp.Or(report.CapitalPhrase(judge.Verdict), score, "Voted"), stanceTone(stance)}
	if judge.Partial {
		state.Text += ", unfinished"
		if state.Tone != doc.Bad {
			state.Tone = doc.Warning
		}
	}
	return state
}
