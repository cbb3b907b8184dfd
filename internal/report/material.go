package report

import (
	"encoding/json"

	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// longestMaterial bounds each part that a person is shown, in characters.
const longestMaterial = 20_000

// Material is a named part of what is under review.
type Material struct {
	Name    string `json:"name"`
	Text    string `json:"text"`
	Clipped bool   `json:"clipped,omitzero"`
}

// UnderReview splits a review's context into texts to read: one for each member of an object, or else one without a name.
func UnderReview(context json.RawMessage) (parts []Material) {
	var members map[string]json.RawMessage
	if json.Unmarshal(context, &members) != nil && len(context) > 0 {
		members = map[string]json.RawMessage{"": context}
	}
	for _, name := range lists.SortedKeys(members) {
		// A string is shown without its quotes and escapes, so that a diff reads as a diff. Any other value is shown as JSON.
		var text string
		if json.Unmarshal(members[name], &text) != nil {
			text = string(members[name])
		}
		parts = append(parts, Material{Name: name, Text: text})
	}
	return parts
}

// Clip returns as much of the part as a person is shown.
func (m Material) Clip() Material {
	text := wording.Clip(m.Text, longestMaterial)
	return Material{m.Name, text, text != m.Text}
}
