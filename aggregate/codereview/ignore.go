package codereview

import (
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// ignoreRule is an Ignore that has not expired.
type ignoreRule struct {
	selector
	// finding is the folded id or title, or "" if the rule picks by its selector alone.
	finding string
	why     string
}

type ignoreRules []ignoreRule

// liveIgnores returns the rules that have not expired, and notes the others. It uses the time
// at which the log stored the review's opening, so a replay finds the same rules.
func (a *assessment) liveIgnores() ignoreRules {
	var live ignoreRules
	for _, rule := range a.params.Ignore {
		if rule.expiredAt(a.hearing.OpenedAt) {
			a.expired = append(a.expired, rule)
			continue
		}
		statement := "Ignored"
		if rule.Expires != "" {
			statement += " until " + rule.Expires
		}
		live = append(live, ignoreRule{newSelector(rule.Tool, rule.Rule, rule.Path), foldTitle(rule.Finding), because(statement, rule.Reason)})
	}
	return live
}

// excuse says why one judge's finding is ignored by tool, rule or path, or returns "".
func (rules ignoreRules) excuse(source *events.Source) string {
	for _, rule := range rules {
		if rule.finding == "" && rule.matches(source) {
			return rule.why
		}
	}
	return ""
}

// excuseMerged returns which sources of a merged finding are named, by id or title, in an ignore rule. It returns nil if none is.
func (rules ignoreRules) excuseMerged(point *events.Point) *excuse {
	var found *excuse
	for i := range point.Sources {
		source := &point.Sources[i]
		title := foldTitle(source.Text)
		if i == 0 {
			title = foldTitle(point.Title) // It also has the advisory id, which tells one vulnerability from another.
		}
		n := slices.IndexFunc(rules, func(rule ignoreRule) bool {
			// The id is made from the first source's words and place.
			named := rule.finding == title || i == 0 && rule.finding == point.ID
			return rule.finding != "" && named && rule.matches(source)
		})
		if n < 0 {
			continue
		}
		if found == nil {
			found = &excuse{why: rules[n].why}
		}
		found.named = append(found.named, *source)
	}
	return found
}

// excuse says that ignore rules name some sources of a merged finding. They may not name the others.
type excuse struct {
	why string
	// named are the sources that the rules name.
	named []events.Source
}

// covers reports whether a blocking source is ignored along with the named ones. Merging goes by wording and may be wrong,
// so the source must be no more severe than a named one, and must not be in a different file or on different lines.
func (e *excuse) covers(source events.Source) bool {
	return slices.ContainsFunc(e.named, func(named events.Source) bool {
		switch {
		case severity(source).Rank() > severity(named).Rank():
			return false
		case named.Path == "" || source.Path == "":
			return true
		case events.CleanPath(named.Path) != events.CleanPath(source.Path):
			return false
		default:
			return named.Line == 0 || source.Line == 0 || linesOf(named).Overlaps(linesOf(source))
		}
	})
}

func linesOf(s events.Source) events.Lines {
	return events.Lines{Start: s.Line, End: max(s.Line, s.EndLine)}
}

func foldTitle(title string) string {
	return strings.TrimSuffix(events.Fold(oneLine(title)), ".")
}
