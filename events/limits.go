package events

import "time"

// The limits. An event past one is refused as too_large, with the limit named.
// Replay depends on them, so a change to one needs a new version of the core's rules.
const (
	MaxEventBytes    = 512 << 10
	MaxNesting       = 64
	MaxNameBytes     = 200 // an id or a name
	MaxSeats         = 100
	MaxItems         = 1000 // in one review
	MaxFindings      = 1000 // from one seat; suggestions and strengths likewise
	MaxEventsPerSeat = 1000
	MaxAmendments    = 1000      // overrides and dismissals of one review
	MaxEarlierEvents = 20_000    // in all the attempts that a review supersedes
	MaxVerdictBytes  = 8 << 20   // of all the verdicts that count in one review
	MaxPoints        = 20_000    // findings, suggestions and strengths in those verdicts
	MaxChangedFiles  = 10_000    // in one review's changes
	MaxHunks         = 10_000    // in one changed file; ranges of added lines in one hunk likewise
	MaxRuleBytes     = 4096      // of a rule, joined with its pipeline's and its batch's
	MaxRuleSteps     = 1_000_000 // in one evaluation of a rule
	MinTimeout       = 100 * time.Millisecond
	MaxTimeout       = 90 * 24 * time.Hour
)

// CheckName refuses an id or name that is empty or too long. field is what the message calls it.
func CheckName(field, name string) error {
	if name == "" {
		return Invalid.Errorf("%s is empty; give it a value", field)
	}
	if len(name) > MaxNameBytes {
		return TooLarge.Errorf("%s is %d bytes; the limit for an id or name is %d", field, len(name), MaxNameBytes)
	}
	return nil
}

func checkCount(field string, count, limit int) error {
	if count > limit {
		return TooLarge.Errorf("%s has more than %d entries, which is the limit", field, limit)
	}
	return nil
}
