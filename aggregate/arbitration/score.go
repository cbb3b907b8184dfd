package arbitration

import (
	"math/big"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
)

// entrant is an approved candidate with its points.
type entrant struct {
	id string
	Score
	total *big.Rat
	// lacks are the categories that nobody supplied.
	lacks []string
}

func score(c candidate, h aggregate.Hearing) entrant {
	e := entrant{id: c.ID, total: new(big.Rat)}
	e.Score = Score{Categories: make(map[string]float64, len(categories)), Notes: map[string]string{}, Package: c.Package}
	for _, category := range categories {
		name := category.Name
		points, note := judged(h, c.ID, name)
		// Simplicity is a matter of judgement, so the package's figure is used only if no judge scored it.
		if measured, figure := c.Package.measure(name); figure != "" && (points == nil || name != simplicityBonus) {
			points = exact.Of(measured)
			note = figure
			e.Measured = append(e.Measured, name)
		}
		if points == nil {
			e.lacks = append(e.lacks, name)
			continue
		}
		e.total.Add(e.total, points)
		e.Categories[name] = exact.Float(points)
		if note != "" {
			e.Notes[name] = note
		}
	}
	e.TotalScore = exact.Float(e.total)
	return e
}

// judged returns the median of the judges who scored a candidate in a category, or nil if none did, and their notes.
func judged(h aggregate.Hearing, id, category string) (*big.Rat, string) {
	var samples []exact.Sample
	var notes []string
	one := exact.Of(1)
	for _, seat := range h.Seats {
		if !seat.Voted() {
			continue
		}
		item := seat.Verdict.Items[id]
		if points, ok := item.Scores[category]; ok {
			samples = append(samples, exact.Sample{Value: points, Weight: one})
		}
		if note := strings.TrimSpace(item.Notes[category]); note != "" {
			if len(h.Seats) > 1 {
				note = seat.Judge + ": " + note
			}
			notes = append(notes, note)
		}
	}
	if len(samples) == 0 {
		return nil, strings.Join(notes, "; ")
	}
	return exact.Median(samples), strings.Join(notes, "; ")
}
