package codereview

import (
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
)

// selector picks findings by tool, rule and path. A nil pattern matches everything.
type selector struct{ tool, rule, path *regexp.Regexp }

func newSelector(tool, rule, path string) selector {
	return selector{tool: namePattern(tool), rule: namePattern(rule), path: pathPattern(path)}
}

func (s selector) matches(source *events.Source) bool {
	return (matches(s.tool, source.Tool) || matches(s.tool, source.Judge)) &&
		matches(s.rule, source.Rule) &&
		(s.path == nil || matches(s.path, events.CleanPath(source.Path)))
}

// matches is false for a missing value, so that the rule "*" does not pick the findings that have no rule.
func matches(pattern *regexp.Regexp, value string) bool {
	return pattern == nil || value != "" && pattern.MatchString(value)
}

func namePattern(glob string) *regexp.Regexp {
	if isBlank(glob) {
		return nil
	}
	return regexp.MustCompile(`(?is)^` + strings.ReplaceAll(quote(strings.TrimSpace(glob)), `\*`, `.*`) + `$`)
}

var pathWildcards = strings.NewReplacer(`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`)

// pathPattern also matches whatever is inside a folder that the glob names.
func pathPattern(glob string) *regexp.Regexp {
	if isBlank(glob) {
		return nil
	}
	glob = strings.TrimPrefix(events.CleanPath(glob), "/")
	return regexp.MustCompile(`(?s)^` + pathWildcards.Replace(quote(glob)) + `(/.*)?$`)
}

// quote returns a valid expression for any text.
func quote(text string) string { return regexp.QuoteMeta(strings.ToValidUTF8(text, "\ufffd")) }
