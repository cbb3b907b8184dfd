package codereview

import (
	"slices"

	"github.com/gavel/gavel/aggregate/internal/merge"
	"github.com/gavel/gavel/events"
)

// OutOfScope says why a finding does not belong to the change, or returns "" if it does.
// A path that could name several changed files is in scope if it is in any of them.
func (s Scope) OutOfScope(changes *events.ChangeIndex, f events.Finding) string {
	if s == ScopeAll || changes == nil {
		return ""
	}
	files, isPlace := changes.Locate(f.Path)
	lines := events.Lines{Start: f.Line, End: max(f.Line, f.EndLine)}
	switch {
	case !isPlace:
		return ""
	case len(files) == 0:
		return "The change does not touch this file."
	case s == ScopeFiles || isAboutWholeFile(f):
		return ""
	case slices.ContainsFunc(files, func(file *events.ChangedFile) bool { return s.covers(file, lines) }):
		return ""
	case s == ScopeAdded:
		return "The change does not add this line."
	default:
		return "This line is outside the parts of the file that the change touches."
	}
}

// isAboutWholeFile is true of a finding with no line, and of a vulnerability on line 1, where many scanners report all of a lock file's packages.
func isAboutWholeFile(f events.Finding) bool {
	return f.Line <= 0 || f.Line == 1 && len(merge.Item{Rule: f.Rule, Title: f.Title}.Advisories()) > 0
}

func (s Scope) covers(file *events.ChangedFile, lines events.Lines) bool {
	return file.Whole || slices.ContainsFunc(file.Hunks, func(hunk events.Hunk) bool {
		if s == ScopeAdded {
			return slices.ContainsFunc(hunk.Added, lines.Overlaps)
		}
		return hunk.Lines().Overlaps(lines)
	})
}
