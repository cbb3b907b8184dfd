package report

import (
	"encoding/json"
	"maps"
	"slices"
)

// Material is a named part of what is under review.
type Material struct{ Name, Text string }

// UnderReview splits a review's context into texts for a person to read: one for each member of an object, or else one without a name.
func UnderReview(context json.RawMessage) (parts []Material) {
	var members map[string]json.RawMessage
	if json.Unmarshal(context, &members) != nil && len(context) > 0 {
		members = map[string]json.RawMessage{"": context}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		// A string is shown without its quotes and escapes, and anything else as JSON.
		text := string(members[name])
		_ = json.Unmarshal(members[name], &text)
		parts = append(parts, Material{name, text})
	}
	return parts
}
