package run

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/opening"
)

// defaultTimeout is a review's timeout unless one is stated. Each agent has a far shorter one of its own.
const defaultTimeout = events.Duration(24 * time.Hour)

// Opened returns the event that opens a review. Stated settings win over the pipeline's, and those win over the defaults chosen for the agents.
func (o Options) Opened(review *importer.Review) (events.Opened, error) {
	seating := seating{Options: o, review: review}
	opened, err := opening.New(o.Engine, review, o.Rules, seating.byName).Standalone()
	if err != nil {
		return events.Opened{}, fmt.Errorf("pipeline %s: %w", o.Pipeline, err)
	}
	s := &opened.Settings
	s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
	s.AskJudges = false
	if err := seating.makeRoom(s); err != nil {
		return events.Opened{}, err
	}
	review.WordScans(s.Policy)
	if s.Policy == synthesis.Name {
		s.Params = importer.Overlay(o.committee(s.Judges), s.Params)
	}
	return opened, nil
}

// committee returns the params that give each seat a stage by its name, and ask for a synthesizer if an agent takes that role.
// A synthesizer decides in place of the rules, so a locked pipeline gets one only by its own params.
func (o Options) committee(seats []string) []byte {
	params := synthesis.Params{Stages: map[string]int{}, Synthesizer: !o.Rules.Locked && o.Roster.Serves(o.Pipeline, events.RoleSynthesizer, "")}
	for _, seat := range seats {
		if name := events.Fold(seat); strings.HasPrefix(name, "peer") {
			params.Stages[seat] = 1
		} else if strings.HasPrefix(name, "lead") {
			params.Stages[seat] = 3
		}
	}
	data, _ := json.Marshal(params) // it holds nothing that could fail
	return data
}
