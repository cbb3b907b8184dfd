package codereview

import (
	"slices"

	"github.com/gavel/gavel/events"
)

// OutOfScope says why a finding at this place does not belong to the change, or returns "" if it does.
// A path that could name several changed files is in scope if it is in any of them.
func (s Scope) OutOfScope(changes *events.ChangeIndex, path string, line, endLine int) string {
	if s == ScopeAll || changes == nil {
		return ""
	}
	files, isPlace := changes.Locate(path)
	lines := events.Lines{Start: line, End: max(line, endLine)}
	switch {
	case !isPlace:
		return ""
	case len(files) == 0:
		return "The change does not touch this file."
	case s == ScopeFiles || line <= 0:
		return ""
	case slices.ContainsFunc(files, func(file *events.ChangedFile) bool { return s.covers(file, lines) }):
		return ""
	case s == ScopeAdded:
		return "The change does not add this line."
	default:
		return "This line is outside the parts of the file that the change touches."
	}
}

func (s Scope) covers(file *events.ChangedFile, lines events.Lines) bool {
	return file.Whole || slices.ContainsFunc(file.Hunks, func(hunk events.Hunk) bool {
		if s == ScopeAdded {
			return slices.ContainsFunc(hunk.Added, lines.Overlaps)
		}
		return hunk.Lines().Overlaps(lines)
	})
}
