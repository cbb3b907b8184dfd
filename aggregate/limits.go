package aggregate

import (
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/gavel/gavel/events"
)

// Limits bound the reviews that a pipeline opens. Zero means no limit. They never refuse an event for an open review.
type Limits struct {
	// OpenReviews is the most reviews that may be undecided at once.
	OpenReviews int `json:"open_reviews,omitzero"`
	// ReviewsPerMinute is the most reviews that may open in one minute of the log's clock.
	ReviewsPerMinute int `json:"reviews_per_minute,omitzero"`
}

func (l Limits) check() error {
	if l.OpenReviews < 0 || l.ReviewsPerMinute < 0 {
		return events.Invalid.Errorf("limits has a negative number; give 1 or more, or leave it out for no limit")
	}
	return nil
}

// Usage is how much of its Limits a pipeline has used. It counts only the reviews that opened under limits.
// It is for drivers, not for users.
//
// The rate is counted per calendar minute, not over a sliding window, so a count depends on nothing before its minute. That
// matters because an export or retention may leave some reviews out of a log, and a replay must still let the others open.
type Usage struct {
	Open int `json:"open"`
	// Opened counts the reviews that opened in the minute that starts at Minute.
	Opened int       `json:"opened"`
	Minute time.Time `json:"minute"`
	// Sequence is the place in the log at which the counts last changed.
	Sequence uint64 `json:"sequence"`
}

// UsageChange is a review's opening or its end, as the limits count it. It is for drivers, not for users.
type UsageChange struct {
	Sequence uint64 `json:"sequence"`
	// Opened is the minute in which the review opened. It is zero for the review's end.
	Opened time.Time `json:"opened,omitzero"`
}

// at returns the counts as they stand in a later minute.
func (u Usage) at(now time.Time) Usage {
	if minute := now.Truncate(time.Minute); minute.After(u.Minute) {
		u.Minute = minute
		u.Opened = 0
	}
	return u
}

func (u Usage) after(change UsageChange) Usage {
	u.Sequence = change.Sequence
	if change.Opened.IsZero() {
		u.Open = max(u.Open-1, 0)
		return u
	}
	u = u.at(change.Opened)
	u.Opened++
	u.Open++
	return u
}

// Usage returns a copy of the pipelines' counts. A driver stores it with its position.
func (l *Ledger) Usage() map[string]Usage { return maps.Clone(l.usage) }

// RestoreUsage puts back the counts that were stored with the position that the driver goes on from.
func (l *Ledger) RestoreUsage(usage map[string]Usage) { maps.Copy(l.usage, usage) }

// touchesUsage reports whether an input may read or change its pipeline's usage. It reads only what a fork never changes.
func (l *Ledger) touchesUsage(in *Input) bool {
	for _, key := range in.Keys() {
		if review := l.reviews[key]; review != nil && review.limited() {
			return true
		}
	}
	hasLimits := func(book *Rulebook) bool { return book.Pipelines[in.Key.Pipeline].Limits != Limits{} }
	batch := l.batches[Key{in.Key.Pipeline, in.Batch}]
	return hasLimits(l.rulebook) || batch != nil && hasLimits(batch.rulebook)
}

// usageNow returns the counts of the input's pipeline at the input's time.
func (s *step) usageNow() Usage {
	usage := s.ledger.usage[s.in.Key.Pipeline]
	for _, change := range s.ledger.erasedUsage(s.in.Key.Pipeline, usage.Sequence, s.in.Sequence) {
		usage = usage.after(change)
	}
	return usage.at(s.in.Time)
}

// checkLimits refuses a new review if its pipeline is at a limit. A review that is being restored has passed this check before.
func (s *step) checkLimits(r *Review) error {
	// Nobody knows when a review will be decided, so this is only a hint.
	const retryWhenFull = 5 * time.Second
	if !r.limited() || s.ledger.restoring {
		return nil
	}
	usage := s.usageNow()
	key, _ := s.in.earlierKey()
	if earlier := s.ledger.reviews[key]; earlier != nil && earlier.limited() && earlier.decision == nil {
		// The new attempt takes the earlier one's place.
		usage.Open--
	}
	if most := r.limits.ReviewsPerMinute; most > 0 && usage.Opened >= most {
		wait := usage.Minute.Add(time.Minute).Sub(s.in.Time)
		return s.overLimit("reviews_per_minute", most, wait, "in the next minute")
	}
	if most := r.limits.OpenReviews; most > 0 && usage.Open >= most {
		return s.overLimit("open_reviews", most, retryWhenFull, "once a review is decided or cancelled")
	}
	return nil
}

func (s *step) overLimit(name string, most int, wait time.Duration, when string) error {
	return &events.Refusal{
		Code: events.OverLimit, RetryAfter: int(math.Ceil(wait.Seconds())),
		Message: fmt.Sprintf("the pipeline %s is at its limit (limits.%s: %d), so the review was not opened; send this again %s", s.in.Key.Pipeline, name, most, when),
	}
}

func (r *Review) limited() bool { return r.limits != Limits{} }

func (s *step) countOpened() {
	s.changeUsage(UsageChange{Sequence: s.in.Sequence, Opened: s.in.Time.Truncate(time.Minute).UTC()})
}

func (s *step) countDecided() { s.changeUsage(UsageChange{Sequence: s.in.Sequence}) }

func (s *step) changeUsage(change UsageChange) {
	if !s.review.limited() {
		return
	}
	s.review.usageChanges = append(s.review.usageChanges, change)
	s.ledger.usage[s.in.Key.Pipeline] = s.usageNow().after(change)
}
