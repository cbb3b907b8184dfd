package reply

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// findingLists are the names that judges give to lists of findings, and the severity that each name implies.
var findingLists = []struct {
	name     string
	severity events.Level
}{
	{"key_concerns", ""}, {"concerns", ""}, {"problems", ""}, {"bugs", ""}, {"vulnerabilities", ""}, {"violations", ""},
	{"critical", events.Critical}, {"critical_issues", events.Critical}, {"blocking_issues", events.Critical}, {"blockers", events.Critical},
	{"major_issues", events.High}, {"minor_issues", events.Low},
}

// gatherFindings moves the findings that are listed under other names to "findings".
func gatherFindings(object *jsondoc.Node) {
	for _, list := range findingLists {
		if !object.Get(list.name).IsArray() {
			continue
		}
		for _, finding := range object.Get(list.name).Elements() {
			if !finding.IsObject() {
				if finding.Text() == "" || noneOfSeverity.MatchString(finding.Text()) && !contrast.MatchString(finding.Text()) {
					continue
				}
				finding = jsondoc.Object().Set("title", finding)
			}
			if list.severity != "" && finding.Get("severity") == nil {
				finding.SetText("severity", string(list.severity))
			}
			appendFinding(object, finding)
		}
		object.Set(list.name, nil)
	}
}

// readTaggedTexts turns a finding that is one text with a tag, such as "[critical] It leaks", into an object.
func readTaggedTexts(object *jsondoc.Node, name string) {
	isTagged := func(finding *jsondoc.Node) bool {
		severity, _ := cutTag(finding.Text())
		return severity != ""
	}
	if !slices.ContainsFunc(object.Get(name).Elements(), isTagged) {
		return
	}
	list := jsondoc.Array()
	for _, finding := range object.Get(name).Elements() {
		if isTagged(finding) {
			finding = jsondoc.Object().Set("title", finding)
		}
		list.Append(finding)
	}
	object.Set(name, list)
}

// cutTag returns the severity in brackets that starts a title, and the rest of the title.
func cutTag(title string) (events.Level, string) {
	tag, rest, _ := strings.Cut(title, "]")
	if !strings.HasPrefix(tag, "[") || strings.TrimSpace(rest) == "" {
		return "", title
	}
	severity, _ := events.ParseLevel(tag)
	return severity, strings.TrimSpace(rest)
}

func appendFinding(object, finding *jsondoc.Node) {
	if !object.Get("findings").IsArray() {
		list := jsondoc.Array()
		for _, lone := range object.Get("findings").Elements() {
			list.Append(lone)
		}
		object.Set("findings", list)
	}
	object.Get("findings").Append(finding)
}

// IsFinding reports whether an object is one finding: words about a place, or words with a severity.
func IsFinding(object *jsondoc.Node) bool {
	hasWords := slices.ContainsFunc([]string{"title", "message", "description", "body", "comment", "issue", "problem"}, func(name string) bool { return object.Get(name).Text() != "" })
	hasPlace := object.Has("path", "file") && object.Has("line", "start_line", "line_start", "lines") || object.Has("code_location")
	return hasWords && (hasPlace || object.Has("severity")) && !object.Has(VerdictKeys...)
}

// respellFinding renames a finding's members to the names that a verdict event uses. It also extracts values, such as a severity, from its text.
func respellFinding(f *jsondoc.Node) {
	if !f.IsObject() {
		return
	}
	copyText(f, "title", "issue", "problem", "summary")
	if !f.Has("explanation", "description", "message") {
		copyText(f, "detail", "body", "comment")
	}
	respellSeverity(f)
	respellPlace(f)
	for _, name := range []string{"suggestion", "detail", "description"} {
		replacement, rest := cutSuggestionBlock(f.Get(name).Text())
		if replacement != "" && f.Get("replacement").Text() == "" && (rest != "" || f.Has("title")) {
			f.SetText("replacement", replacement).SetText(name, rest)
		}
	}
}

// respellSeverity reads a tag such as "[P1]" at the start of a title. The rest of a title is never taken for a severity.
func respellSeverity(f *jsondoc.Node) {
	if f.Get("severity") != nil {
		return
	}
	severity, title := cutTag(f.Get("title").Text())
	if severity != "" {
		f.SetText("title", title)
	}
	// Read a numeric priority only in Codex's format, where 0 is known to be the worst. Other tools may count the other way.
	if level, known := events.ParseLevel("p" + f.Get("priority").Text()); known && f.Has("code_location") {
		severity = level
	}
	if severity != "" {
		f.SetText("severity", string(severity))
	}
}

func respellPlace(f *jsondoc.Node) {
	path := cmp.Or(f.Get("code_location", "absolute_file_path").Text(), f.Get("location", "path").Text(), f.Get("location", "file").Text())
	span := cmp.Or(f.Get("code_location", "line_range"), f.Get("line_range"))
	lines := cmp.Or(span.Get("start").Text(), f.Get("location", "line").Text(), linesText(f.Get("lines")))
	if end := span.Get("end").Text(); end != "" {
		lines += "-" + end
	}
	if text := f.Get("location").Text(); text != "" && !f.Get("evidence").IsObject() {
		path, lines = splitLocation(text)
	}
	if path != "" && f.Get("path") == nil {
		f.SetText("path", path)
	}
	if noLine.MatchString(f.Get("line").Text()) {
		f.Set("line", nil)
	}
	if _, isNumber := f.Get("line").Number(); isNumber || lines == "" && f.Get("line") == nil {
		return
	}
	line, end := parseLines(cmp.Or(linesText(f.Get("line")), lines))
	if line > 0 {
		f.SetText("line", strconv.Itoa(line))
	}
	if end > 0 && f.Get("end_line") == nil {
		f.SetText("end_line", strconv.Itoa(end))
	}
}

// noLine matches what models write for the line of a finding that has none.
var noLine = regexp.MustCompile(`(?i)^(?:-1|-|n/?a|none|null|unknown|various|multiple|all)$`)

// linesText writes a list of lines, such as [7, 9], as the range from its first to its last.
func linesText(lines *jsondoc.Node) string {
	if list := lines.Elements(); lines.IsArray() && len(list) > 0 {
		return list[0].Text() + "-" + list[len(list)-1].Text()
	}
	return lines.Text()
}

// KeyItems turns a list of answers about items, as a model's schema has it, into an object that is keyed by their ids.
// It leaves any other object as it is.
func KeyItems(object *jsondoc.Node) error {
	list := object.Get("items")
	if !list.IsArray() || !slices.ContainsFunc(list.Elements(), func(item *jsondoc.Node) bool { return item.Has("verdict", "vote", "scores", "choice") }) {
		return nil
	}
	keyed := jsondoc.Object()
	seen := map[string]bool{}
	for _, item := range list.Elements() {
		id := item.Get("id").Text()
		if id == "" {
			return errors.New("an entry of items has no id")
		}
		if seen[events.Fold(id)] {
			return fmt.Errorf("items has two entries about %.80q; keep one", id)
		}
		seen[events.Fold(id)] = true
		keyed.Set(id, item)
	}
	object.Set("items", keyed)
	return nil
}
