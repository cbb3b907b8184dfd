package events

import (
	"cmp"
	"strconv"
)

// Finding is one thing that one judge says: a finding, a suggestion or a
// strength. On the wire it may be a plain string, which is its Title.
type Finding struct {
	Title      string `json:"title,omitempty"`
	Detail     string `json:"detail,omitempty"`
	Severity   Level  `json:"severity,omitempty"`
	Category   string `json:"category,omitempty"`
	Path       string `json:"path,omitempty"`
	Line       int    `json:"line,omitzero"`
	Suggestion string `json:"suggestion,omitempty"`
	// Structural says that fixing it takes a rewrite.
	Structural bool `json:"structural,omitzero"`
	// Rule is a tool's own id for the check that found it, such as "S608".
	Rule string `json:"rule,omitempty"`
	// EndLine is the last line of a finding that spans several.
	EndLine int `json:"end_line,omitzero"`
	// Replacement is code that can take the place of the whole lines from Line to EndLine.
	Replacement string `json:"replacement,omitempty"`
}

// Text is the finding in the judge's words: its title, or failing that its detail or suggestion.
func (f Finding) Text() string { return cmp.Or(f.Title, f.Detail, f.Suggestion) }

// MarshalJSON writes an object, but an empty finding as "". An empty object would be refused,
// and leaving the finding out would change the indexes of those after it.
func (f Finding) MarshalJSON() ([]byte, error) {
	if f == (Finding{}) {
		return []byte(`""`), nil
	}
	type plain Finding
	return marshal(plain(f))
}

// UnmarshalJSON reads a string, or an object in any of its accepted spellings.
func (f *Finding) UnmarshalJSON(data []byte) error {
	return read(data, func(r *reader) { *f = readFinding(r) })
}

func readFinding(r *reader) (f Finding) {
	if r.next() != '{' {
		return Finding{Title: r.text()}
	}
	r.members(r.dialect.findingMembers, func(name string) { f.readField(r, name) })
	if f.Text() == "" && r.err == nil {
		r.fail(Invalid.Errorf("%s says nothing; give it a title", r.field()))
	}
	return f
}

func (f *Finding) readField(r *reader, name string) {
	switch name {
	case "title":
		f.Title = r.text()
	case "detail":
		f.Detail = cmp.Or(r.text(), f.Detail)
	case "explanation":
		f.Detail = cmp.Or(f.Detail, r.text())
	case "severity":
		f.Severity = r.level()
	case "category":
		f.Category = r.text()
	case "path":
		f.Path = cmp.Or(r.text(), f.Path)
	case "line":
		f.Line = cmp.Or(r.whole(0), f.Line)
	case "evidence":
		f.readEvidence(r)
	case "suggestion":
		f.Suggestion = r.text()
	case "structural":
		f.Structural = r.flag()
	// Judges also use the remaining names for data of their own, so a value of another shape is ignored.
	case "description", "message":
		f.Detail = cmp.Or(f.Detail, r.optionalText())
	case "file", "filename", "file_path":
		f.Path = cmp.Or(f.Path, r.optionalText())
	case "line_number", "start_line", "line_start":
		f.Line = cmp.Or(f.Line, r.optionalLine())
	case "end_line", "line_end":
		f.EndLine = cmp.Or(f.EndLine, r.optionalLine())
	case "priority", "level":
		level, _ := ParseLevel(r.optionalText())
		f.Severity = cmp.Or(f.Severity, level)
	case "rule", "rule_id":
		f.Rule = cmp.Or(f.Rule, r.optionalText())
	case "replacement":
		f.Replacement = r.optionalText()
	}
}

func (f *Finding) readEvidence(r *reader) {
	// Evidence that is not an object is a judge's own field, so it is ignored like any unknown one.
	if r.next() != '{' {
		return
	}
	r.object(func(name string) {
		switch name {
		case "path":
			f.Path = cmp.Or(f.Path, r.text())
		case "line_start":
			f.Line = cmp.Or(f.Line, r.whole(0))
		}
	})
}

func (r *reader) level() Level {
	text := Fold(r.text())
	level, known := r.dialect.level(text)
	if text != "" && !known {
		r.mismatch("critical, high, medium or low", []byte(strconv.Quote(text)))
	}
	return level
}
