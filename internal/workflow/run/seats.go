package run

import (
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent/prompt"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/lib/lists"
)

// seating chooses seats for both the agents and the judges of any verdict files, so that the files do not take the agents' seats.
type seating struct {
	Options
	review *importer.Review
	// forAgents counts the seats that are kept for agents. forFiles counts those that were added for files.
	forAgents, forFiles int
}

// byName returns the agents' seats, and one more for each other judge who has voted.
func (s *seating) byName(policy aggregate.Description, voted []string) (judges []string, size int) {
	asking := prompt.Under(policy.Name)
	usual := asking.Seats
	if usual == nil {
		usual = policy.Judges
	}
	fixed := asking.CountsItemVotes && len(voted) > 0
	own := s.Roster.Seats(s.Pipeline)
	seats := usual
	if len(own) > 0 && !fixed && !slices.ContainsFunc(usual, s.served) {
		seats = own
	}
	if fixed || !slices.ContainsFunc(seats, s.served) {
		return fill(voted, usual), 0
	}
	s.review.NameScansApart(seats)
	others := without(s.review.Judges(), seats)
	s.forAgents = len(seats)
	s.forFiles = len(others)
	return slices.Concat(others, seats), 0
}

// makeRoom adds seats for the files to a review that has a size, and keeps the files from making a quorum alone.
func (s *seating) makeRoom(settings *events.Settings) error {
	own := s.Roster.Seats(s.Pipeline)
	// A review file's size already counts its own verdicts.
	if settings.Size > 0 && len(own) > 0 && !s.review.Described {
		s.review.NameScansApart(own)
		s.forAgents = min(settings.Size, len(own))
		s.forFiles = len(without(s.review.Judges(), own))
		if s.Rules.Locked && s.forAgents+s.forFiles > settings.Size {
			return fmt.Errorf("the pipeline %s is locked, and has no free seats for the verdict files; leave them out, or raise its size", s.Pipeline)
		}
		settings.Size = max(settings.Size, s.forAgents+s.forFiles)
	}
	policy, _ := s.Engine.Describe(settings.Policy) // the core refuses an unknown policy
	switch {
	case s.forFiles == 0:
	case settings.Quorum > 0:
		settings.Quorum = max(settings.Quorum, s.forFiles+1)
	case !policy.NeedsEverySeat:
		settings.Quorum = max(settings.Size/2+1, s.forFiles+s.forAgents/2+1)
	}
	return nil
}

func (s *seating) served(seat string) bool {
	return s.Roster.Serves(s.Pipeline, events.RoleJudge, seat)
}

// fill seats the judges who have voted, and adds usual judges until there are at least as many seats as in usual.
func fill(voted, usual []string) []string {
	if importer.AllSeated(voted, usual) {
		return usual
	}
	seats := slices.Concat(voted, without(usual, voted))
	return seats[:max(len(voted), len(usual))]
}

// without returns the names that are not among the seats.
func without(names, seats []string) []string {
	return lists.Filter(names, func(name string) bool { return !importer.Seated(name, seats) })
}
