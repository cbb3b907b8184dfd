package agent

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

var refactoringCategories = strings.Fields(`refactor refactoring duplication duplicatecode codeduplication dry dryviolation
	modularity extraction deadcode naming simplification complexity readability maintainability cleanup`)

var refactoringVerbs = strings.Fields("refactor extract deduplicate rename inline")

// preservesBehaviour reports whether an item is a pure refactoring. It goes by the item's
// preserves_behaviour, or else by its category, or else by the first word of its title.
func preservesBehaviour(item events.Item) bool {
	fields, _ := jsondoc.Parse(item.Fields) // nil for an item that is only an id
	if stated := cmp.Or(fields.Get("preserves_behaviour"), fields.Get("preserves_behavior")); stated != nil {
		return events.Fold(strings.Trim(string(stated.JSON()), `"`)) == "true"
	}
	s, _ := triage.ReadSuggestion(item) // already validated when the review opened
	if category := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(events.Fold(s.Category)); category != "" {
		return slices.Contains(refactoringCategories, category)
	}
	verb, _, _ := strings.Cut(events.Fold(s.Title), " ")
	return slices.Contains(refactoringVerbs, verb)
}
