package prose

import (
	"encoding/json"
	"strings"
)

// Free is free text that no rule reads, so it accepts any JSON rather than refuse a review. A list gives one text for
// each element, and a value that is not a string gives its JSON.
type Free []string

// UnmarshalJSON implements json.Unmarshaler.
func (f *Free) UnmarshalJSON(data []byte) error {
	var values []json.RawMessage
	if json.Unmarshal(data, &values) != nil {
		values = []json.RawMessage{data}
	}
	*f = nil
	for _, value := range values {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		if text != "" {
			*f = append(*f, text)
		}
	}
	return nil
}

// String returns the texts, one per line.
func (f Free) String() string { return strings.Join(f, "\n") }
