package view

import (
	"fmt"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Stage is the seats that a review asks together, and the result of asking them.
type Stage struct {
	Number int `json:"number"`
	// Judges are the seats' names. Once the stage has been asked, they also appear in Review.Seats.
	Judges []string `json:"judges"`
	State  Badge    `json:"state"`
	// Stops says what ends the review at this stage.
	Stops string `json:"stops,omitempty"`
}

func stagesOf(s *aggregate.Status) (stages []Stage) {
	for _, planned := range s.Stages {
		stage := Stage{Number: planned.Number, Judges: planned.Judges, State: stageState(s, planned.Number), Stops: stopsAt(planned.Stage)}
		if planned.Person {
			stage.Judges = []string{aggregate.PersonSeat}
		}
		stages = append(stages, stage)
	}
	return stages
}

func stageState(s *aggregate.Status, number int) Badge {
	later := number > s.Stage
	settled := s.Outcome != events.OutcomeNoDecision && s.Outcome != events.OutcomeCancelled
	switch {
	case number < s.Stage:
		return Badge{"Left it open", doc.Muted}
	case s.Decision == nil && later:
		return Badge{"Asked if needed", doc.Muted}
	case s.Decision == nil:
		return Badge{"Being asked", Busy}
	case settled && later:
		return Badge{"Not needed", doc.Muted}
	case settled:
		return Badge{"Settled it", doc.Muted}
	case later:
		return Badge{"Not asked", doc.Muted}
	}
	return Badge{"Ended with no result", doc.Warning}
}

func stopsAt(stage aggregate.Stage) string {
	var needs []string
	if stage.Confidence != nil {
		needs = append(needs, percent(*stage.Confidence)+" confidence")
	}
	if stage.Agreement > 0 {
		needs = append(needs, percent(stage.Agreement)+" agreement")
	}
	if needs == nil {
		return ""
	}
	return "Stops at " + strings.Join(needs, " and ")
}

func percent(share float64) string { return fmt.Sprintf("%.6g%%", 100*share) }

// isPerson reports whether a seat is that of a staged review's person.
func isPerson(judge *events.Judge) bool { return judge.Judge == aggregate.PersonSeat }

// personName returns the name of the person who answered the last stage, or "A person" if nobody has.
func personName(s *aggregate.Status) string {
	for _, answer := range s.Answers {
		if answer.By != "" {
			return answer.By
		}
	}
	return "A person"
}
