package events

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"
)

// CloseMode says when a review stops waiting for verdicts.
type CloseMode string

// The close modes.
const (
	CloseAll     CloseMode = "all"     // when every seat is heard
	CloseCertain CloseMode = "certain" // when the remaining judges cannot change the outcome
	CloseQuorum  CloseMode = "quorum"  // when the quorum is reached
)

// RequireAll in Settings.Require stands for every seat.
const RequireAll = "all"

// Settings are the rules of a review. A zero field means the default.
type Settings struct {
	Policy string `json:"policy,omitempty"`
	// Judges names the judges who have a seat. Size instead gives a number of seats, which the first judges to answer take.
	Judges []string `json:"judges,omitempty"`
	Size   int      `json:"size,omitzero"`
	// Quorum is the fewest votes that can decide.
	Quorum int `json:"quorum,omitzero"`
	// Require lists the judges without whose vote there is no decision. An
	// empty list that is not nil overrides a pipeline's.
	Require []string  `json:"require,omitzero"`
	Close   CloseMode `json:"close,omitempty"`
	// Timeout runs from the review's first event.
	Timeout Duration `json:"timeout,omitzero"`
	// AskJudges sends a request to the role "judge" when an opened event opens
	// the review, so that agents can start on it.
	AskJudges bool `json:"ask_judges,omitzero"`
	// Params are the policy's own settings.
	Params json.RawMessage `json:"params,omitzero"`
	// Rule is a CEL expression over the decision that must hold for the gate to pass.
	// An opened event's rule is added to its pipeline's, and never replaces it.
	Rule string `json:"rule,omitempty"`
}

// UnmarshalJSON reads settings tolerantly.
func (s *Settings) UnmarshalJSON(data []byte) error {
	*s = Settings{}
	return read(data, func(r *reader) { r.object(func(name string) { s.readField(r, name) }) })
}

func (s *Settings) readField(r *reader, name string) {
	switch name {
	case "policy":
		s.Policy = r.word()
	case "judges":
		s.Judges = list(r, name, MaxSeats, (*reader).text)
	case "size":
		s.Size = r.whole(1)
	case "quorum":
		s.Quorum = r.whole(1)
	case "require":
		given := r.next() != 'n'
		s.Require = list(r, name, MaxSeats, (*reader).text)
		if given && s.Require == nil {
			s.Require = []string{}
		}
	case "close":
		s.Close = CloseMode(r.word())
	case "timeout":
		if text := r.text(); text != "" {
			if err := s.Timeout.UnmarshalText([]byte(text)); err != nil {
				r.fail(Invalid.Errorf("timeout: %v", err))
			}
		}
	case "ask_judges":
		s.AskJudges = r.flag()
	case "params":
		s.Params = r.raw()
	case "rule":
		s.Rule = strings.TrimSpace(r.text())
	}
}

// Duration is a positive length of time, written like "90s", "10m" or "2d".
type Duration time.Duration

const day = 24 * time.Hour

func (d Duration) String() string {
	span := time.Duration(d)
	if span > 0 && span%day == 0 {
		return strconv.FormatInt(int64(span/day), 10) + "d"
	}
	text := span.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what time.ParseDuration does, after an optional number of days.
func (d *Duration) UnmarshalText(text []byte) error {
	rest := Fold(string(text))
	total := 0.0
	var err error
	if days, after, ok := strings.Cut(rest, "d"); ok {
		total, err = strconv.ParseFloat(days, 64)
		rest = after
		total *= float64(day)
	}
	if rest != "" && err == nil {
		var span time.Duration
		span, err = time.ParseDuration(rest)
		total += float64(span)
	}
	if err != nil || !(total >= 1 && total < math.MaxInt64) {
		return Invalid.Errorf("%.40q is not a length of time; write one such as 90s, 10m or 2d", text)
	}
	*d = Duration(total)
	return nil
}
