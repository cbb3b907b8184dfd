package audit

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// Selection narrows an audit. The zero value selects everything.
type Selection struct {
	Pipeline string `json:"pipeline,omitempty"`
	Review   string `json:"review,omitempty"`
	// Since and Until select the reviews decided from Since and before Until, and undecided ones opened then.
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

func (s Selection) names(key aggregate.Key) bool {
	return (s.Pipeline == "" || s.Pipeline == key.Pipeline) && (s.Review == "" || s.Review == key.Review)
}

func (s Selection) covers(key aggregate.Key, at time.Time) bool {
	return s.names(key) && !at.Before(s.Since) && (s.Until.IsZero() || at.Before(s.Until))
}

// whole reports whether every review of a pipeline is selected.
func (s Selection) whole() bool { return s.Review == "" && s.Since.IsZero() && s.Until.IsZero() }

// ParseTime reads a date or a time, in UTC unless it gives a zone, or a length of time before now.
func ParseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.Parse(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1)); err == nil {
			return at.UTC(), nil
		}
	}
	var ago events.Duration
	if ago.UnmarshalText([]byte(text)) != nil {
		return time.Time{}, errors.New("write a date such as 2026-03-31, a time such as 2026-03-31T09:00:00Z, or an age such as 30d")
	}
	return now.Add(-time.Duration(ago)).UTC(), nil
}

// Check refuses a selection that nothing could match.
func (s Selection) Check() error {
	if !s.Until.IsZero() && !s.Since.Before(s.Until) {
		return fmt.Errorf("the range from %s to %s is empty; --until is not included, so give the day after the last", s.Since.Format(time.RFC3339), s.Until.Format(time.RFC3339))
	}
	if s.Review != "" {
		if err := events.CheckName("the review id", s.Review); err != nil {
			return err
		}
	}
	return events.CheckPipelineFilter(s.Pipeline)
}
