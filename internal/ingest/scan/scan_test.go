package scan_test

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// parse reads a command's output in a repository at /repo.
func parse(text string, status int) (*events.Verdict, error) {
	output := importer.Output{Stdout: []byte(text), Status: status, Err: fmt.Errorf("exited with status %d", status)}
	return importer.Options{Root: "/repo"}.ParseScan(output, "judge", "")
}

// outline gives a verdict as "word severity rule path:line-end=replacement …", or else its error.
func outline(v *events.Verdict, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	text := v.Verdict
	if v.Partial {
		text += "(partial)"
	}
	for _, f := range v.Findings {
		text += fmt.Sprintf(" %s %s %s:%d", f.Severity, cmp.Or(f.Rule, "-"), f.Path, f.Line)
		if f.EndLine > 0 {
			text += fmt.Sprint("-", f.EndLine)
		}
		if f.Replacement != "" {
			text += "=" + f.Replacement
		}
	}
	return text
}

// check compares outlines. An error need only contain the wanted words.
func check(t *testing.T, name, text, want string) {
	t.Helper()
	got := outline(parse(text, 0))
	cause, wantsError := strings.CutPrefix(want, "error: ")
	if got != want && (!wantsError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, cause)) {
		t.Errorf("%s: got %q, want %q", name, got, want)
	}
}

// sarif returns a log of one run, given further members of its driver and of the run.
func sarif(driver, run string) string {
	return `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scan", ` + driver + `}}, ` + run + `}]}`
}

const (
	said     = `"ruleId": "R", "message": {"text": "M"}`
	oneError = `"results": [{` + said + `, "level": "error"}]`
	oneNote  = `"results": [{` + said + `, "level": "note"}]`
)

func TestAnUnfinishedSARIFRunHasFailed(t *testing.T) {
	const descriptors = `"notifications": [{"id": "N", "defaultConfiguration": {"level": "error"}}, {"id": "W"}]`
	invocation := func(members string) string { return `"invocations": [{"executionSuccessful": true, ` + members + `}]` }
	unfinished := map[string]string{
		"unsuccessful":        `"invocations": [{"executionSuccessful": false}]`,
		"second invocation":   `"invocations": [{"executionSuccessful": true}, {"executionSuccessful": "False"}]`,
		"success of 0":        `"invocations": [{"executionSuccessful": 0}]`,
		"only an exit code":   `"invocations": [{"exitCode": 137}]`,
		"only a signal":       `"invocations": [{"exitSignalName": "SIGKILL"}]`,
		"killed, yet success": invocation(`"exitSignalName": "SIGKILL"`),
		"never started":       invocation(`"processStartFailureMessage": "not found"`),
		"execution error":     invocation(`"toolExecutionNotifications": [{"level": "note"}, {"level": "error"}]`),
		"configuration error": invocation(`"toolConfigurationNotifications": [{"level": "ERROR"}]`),
		"unknown level":       invocation(`"toolExecutionNotifications": [{"level": "fatal"}]`),
		"descriptor's level":  invocation(`"toolExecutionNotifications": [{"descriptor": {"index": 0}}]`),
		"exception":           invocation(`"toolExecutionNotifications": [{"exception": {"message": "out of memory"}}]`),
		"overridden level": invocation(`"toolExecutionNotifications": [{"descriptor": {"id": "W"}}],
			"notificationConfigurationOverrides": [{"descriptor": {"id": "W"}, "configuration": {"level": "error"}}]`),
		"failed converter":     `"conversion": {"invocation": {"executionSuccessful": false}}`,
		"external results":     `"externalPropertyFileReferences": {"results": [{"location": {"uri": "more.sarif"}}]}`,
		"external invocations": `"externalPropertyFileReferences": {"invocations": [{"location": {"uri": "more.sarif"}}]}`,
	}
	for name, sign := range unfinished {
		check(t, name, sarif(descriptors, sign+`, "results": []`), "failed")
		check(t, name+", with a note", sarif(descriptors, sign+","+oneNote), "failed low R :0")
		check(t, name+", with an error", sarif(descriptors, sign+","+oneError), "block(partial) high R :0")
	}
	for name, members := range map[string]string{
		"no invocation":       `"invocations": []`,
		"says nothing":        `"invocations": [{"commandLine": "scan ."}]`,
		"exit code 0":         `"invocations": [{"exitCode": 0}]`,
		"its own exit code":   invocation(`"exitCode": 3`),
		"warnings":            invocation(`"toolExecutionNotifications": [{"level": "warning", "descriptor": {"id": "N"}}, {"descriptor": {"id": "W"}}]`),
		"external taxonomies": `"externalPropertyFileReferences": {"taxonomies": [{"location": {"uri": "cwe.sarif"}}], "results": []}`,
	} {
		check(t, name, sarif(descriptors, members+`, "results": []`), "approve")
	}
	for name, c := range map[string]struct{ log, want string }{
		"null results":   {sarif("", `"results": null`), "failed"},
		"absent results": {sarif("", invocation("")), "failed"},
		"text results":   {sarif("", `"results": "error"`), "error: must be an object"},
		"null runs":      {`{"version": "2.1.0", "runs": null}`, "error: has no runs"},
		"no runs":        {`{"version": "2.1.0", "runs": []}`, "error: has no runs"},
		"absent runs":    {`{"$schema": "https://json.schemastore.org/sarif-2.1.0.json"}`, "error: has no runs"},
		"one run of two": {sarif("", `"results": []}, {"tool": {"driver": {}}`), "failed"},
		"inline results": {`{"inlineExternalProperties": [{` + oneError + `}], ` + sarif("", `"results": []`)[1:], "failed"},
	} {
		check(t, name, c.log, c.want)
	}
}

func TestAFailureNamesItsCause(t *testing.T) {
	v, err := parse(sarif("", oneNote+`, "invocations": [{"toolExecutionNotifications": [{"level": "error", "message": {"text": "Bad\nrule."}}]}]`), 0)
	if want := "The scan did not finish: Bad rule. Findings so far: 1 low."; err != nil || v.Reasoning != want || v.Tool != "scan" {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestSARIFLevels(t *testing.T) {
	const medium, high, low = "concerns medium R :0", "block high R :0", "concerns low R :0"
	const erring = `"defaultConfiguration": {"level": "error"}`
	for name, c := range map[string]struct{ rule, result, want string }{
		"no level":               {"", "", medium},
		"rule's level":           {erring, "", high},
		"own level":              {erring, `"level": "note"`, low},
		"invocation's level":     {"", `"provenance": {"invocationIndex": 1}`, high},
		"unknown level":          {"", `"level": "grave"`, `error: level is "grave"`},
		"score raises":           {`"properties": {"security-severity": "9.1"}`, "", "block critical R :0"},
		"word raises":            {`"properties": {"security-severity": "High"}`, "", high},
		"nothing lowers":         {`"properties": {"security-severity": 2}`, `"level": "error"`, high},
		"pass":                   {erring, `"kind": "pass"`, "approve"},
		"not applicable":         {erring, `"kind": "notApplicable"`, "approve"},
		"for review":             {erring, `"kind": "review"`, low},
		"unknown kind":           {erring, `"kind": "failed"`, `error: kind is "failed"`},
		"suppressed":             {"", `"suppressions": [{"kind": "inSource"}]`, "approve"},
		"suppression accepted":   {"", `"suppressions": [{"status": "accepted"}]`, "approve"},
		"no suppressions":        {"", `"suppressions": []`, medium},
		"suppressions of false":  {"", `"suppressions": false`, medium},
		"suppression rejected":   {"", `"suppressions": [{}, {"status": "rejected"}]`, medium},
		"suppression in review":  {"", `"suppressions": [{"state": "underReview"}]`, medium},
		"suppression unknown":    {"", `"suppressions": [{"status": "expired"}]`, medium},
		"gone since baseline":    {"", `"baselineState": "absent"`, "approve"},
		"there since a baseline": {"", `"baselineState": "unchanged"`, medium},
	} {
		const invocations = `"invocations": [{}, {"ruleConfigurationOverrides": [{"descriptor": {"index": 0}, "configuration": {"level": "error"}}]}]`
		check(t, name, sarif(`"rules": [{"id": "R", `+c.rule+`}]`, invocations+`, "results": [{`+said+`, `+c.result+`}]`), c.want)
	}
}

func TestSARIFMessageTemplate(t *testing.T) {
	const rules = `"rules": [{"id": "R", "messageStrings": {"d": {"text": "{1} {{is}} {0}"}}}]`
	v, err := parse(sarif(rules, `"results": [{"ruleIndex": 0, "message": {"id": "d", "arguments": ["a", "b"]}}]`), 0)
	if err != nil || v.Findings[0].Title != "b {is} a" || v.Findings[0].Rule != "R" {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestSARIFPaths(t *testing.T) {
	const shared = `"artifacts": [{"location": {"uri": "a.c", "uriBaseId": "SRC"}}], "originalUriBaseIds": {
		"ELSEWHERE": {"uri": "file:///build/"}, "SRC": {"uri": "src/", "uriBaseId": "ELSEWHERE"},
		"MODULE": {"uri": "file:///repo/api/"}, "LOOP": {"uriBaseId": "LOOP"}}`
	for location, want := range map[string]string{
		`"uri": "./a%20b.c"`:                           "a b.c",
		`"uri": "src\\a.c"`:                            "src/a.c",
		`"uri": "C:\\app\\a.c"`:                        "C:/app/a.c",
		`"uri": "file:///C:/app/a.c"`:                  "C:/app/a.c",
		`"uri": "file:///c%3A/app/a.c"`:                "c:/app/a.c",
		`"uri": "file://C:/app/a.c"`:                   "C:/app/a.c",
		`"uri": "FILE:/tmp/a.c"`:                       "/tmp/a.c",
		`"uri": "file://localhost/repo/a.c"`:           "a.c",
		`"uri": "file:///repository/a.c"`:              "/repository/a.c",
		`"uri": "https://example.com/a.c"`:             "https://example.com/a.c",
		`"uri": "a.c", "uriBaseId": "%SRCROOT%"`:       "a.c",
		`"uri": "a.c", "uriBaseId": "ELSEWHERE"`:       "a.c",
		`"uri": "a.c", "uriBaseId": "SRC"`:             "src/a.c",
		`"uri": "a.c", "uriBaseId": "MODULE"`:          "api/a.c",
		`"uri": "a.c", "uriBaseId": "LOOP"`:            "a.c",
		`"uri": "file:///opt/a.c", "uriBaseId": "SRC"`: "/opt/a.c",
		`"index": 0`: "src/a.c",
	} {
		result := `{` + said + `, "locations": [{"physicalLocation": {"artifactLocation": {` + location + `}, "region": {"startLine": "7"}}}]}`
		check(t, location, sarif("", shared+`, "results": [`+result+`]`), "concerns medium R "+want+":7")
	}
}

func TestOnlyAFixOfWholeLinesIsAReplacement(t *testing.T) {
	for deleted, want := range map[string]string{
		`"startLine": 2, "endLine": 3`:                                   "=new\n",
		`"startLine": 2, "startColumn": 1, "endLine": 4, "endColumn": 1`: "=new",
		`"startLine": 2, "startColumn": 5, "endLine": 3`:                 "",
		`"startLine": 2, "endLine": 3, "endColumn": 9`:                   "",
		`"startLine": 1, "endLine": 3`:                                   "",
		`"charOffset": 20, "charLength": 4`:                              "",
	} {
		result := `{` + said + `, "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.c"}, "region": {"startLine": 2, "endLine": 3}}}],
			"fixes": [{"artifactChanges": [{"artifactLocation": {"uri": "a.c"}, "replacements": [{"deletedRegion": {` + deleted + `}, "insertedContent": {"text": "new\n"}}]}]}]}`
		check(t, deleted, sarif("", `"results": [`+result+`]`), "concerns medium R a.c:2-3"+want)
	}
}

const (
	ruffEntry  = `{"code": "F401", "filename": "/repo/a.py", "message": "M", "location": {"row": 1, "column": 8}, "end_location": {"row": 1, "column": 10}}`
	diagnostic = `{"message": "M", "location": {"path": "a.go", "range": {"start": {"line": 7}}}, "code": {"value": "R"}`
)

var linterCases = map[string]struct{ text, want string }{
	"empty list": {"[ ]\n", "approve"},

	"checkstyle": {
		`<?xml version="1.0" encoding="UTF-16"?><checkstyle><file name="a.sh"><error line="3" severity="warning" message="M" source="R"/>` +
			`<error severity="ignore" message="M"/></file><file name="b.sh"><error line="undefined" message="M"></error></file></checkstyle>`,
		"block medium R a.sh:3 high - b.sh:0",
	},
	"checkstyle, clean":     {`<checkstyle version="4.3"><file name="a.sh"/></checkstyle>`, "approve"},
	"checkstyle, joined":    {"<checkstyle/>\n" + `<?xml version="1.0"?><checkstyle><file name="a"><error message="M"/></file></checkstyle>`, "block high - a:0"},
	"checkstyle, exception": {`<checkstyle><file name="A.java"><exception><![CDATA[NullPointerException]]></exception></file></checkstyle>`, "failed"},
	"checkstyle, cut":       {`<checkstyle><file name="a.sh">`, "error: cut short"},
	"checkstyle, only head": {`<?xml version="1.0"?>`, "error: cut short"},
	"checkstyle, strange":   {`<checkstyle><file name="a"><violation/></file></checkstyle>`, "error: no element <violation>"},
	"checkstyle, severity":  {`<checkstyle><file name="a"><error message="M" severity="grave"/></file></checkstyle>`, `error: "grave" is unknown`},
	"other XML":             {`<?xml version="1.0"?><testsuite/>`, "error: is a checkstyle report"},

	"rdjson":           {`{"severity": "ERROR", "diagnostics": [` + diagnostic + `}, ` + diagnostic + `, "severity": 3}]}`, "block high R a.go:7 low R a.go:7"},
	"rdjson, clean":    {`{"source": {"name": "vet"}, "diagnostics": []}`, "approve"},
	"rdjson, an error": {`{"diagnostics": [], "error": "out of memory"}`, "error: not a scanner's"},
	"rdjson, linewise": {diagnostic + `, "suggestions": [{"range": {"start": {"line": 7}, "end": {"line": 7}}, "text": "new"}]}`, "concerns medium R a.go:7=new"},
	"rdjson, insert":   {diagnostic + `, "suggestions": [{"range": {"start": {"line": 7, "column": 1}}, "text": "new"}]}`, "concerns medium R a.go:7"},
	"rdjsonl":          {diagnostic + "}\n" + diagnostic + `, "severity": "INFO"}`, "concerns medium R a.go:7 low R a.go:7"},
	"rdjsonl, crash":   {diagnostic + "}\npanic: nil map", "error: not a JSON object"},

	"ESLint": {
		`[{"filePath": "/repo/a.js", "source": "// 😀\r\nlet a = 1\r\n", "messages": [{"ruleId": "R", "severity": 1, "message": "M", "line": 2, "fix": {"range": [7, 10], "text": "const"}}]},` +
			`{"filePath": "C:\\b.js", "messages": [{"ruleId": "S", "severity": 2, "message": "M", "line": 1, "endLine": 2, "endColumn": 4}]}]`,
		"block medium R a.js:2=const a = 1 high S C:/b.js:1-2",
	},
	"ESLint, clean":       {`[{"filePath": "a.js", "messages": [], "suppressedMessages": [{"message": "M"}]}]`, "approve"},
	"ESLint, after npm":   {"> app@1.0.0 lint\n> eslint -f json\n\n" + `[{"filePath": "a.js", "messages": []}]`, "approve"},
	"ESLint, parse error": {`[{"filePath": "a.js", "messages": [{"ruleId": null, "fatal": true, "severity": 2, "message": "Parsing error", "line": 1}]}]`, "block(partial) high - a.js:1"},
	"ESLint, cut":         {`[{"filePath": "a.js", "messages": []}, `, "error: never closed"},

	"ruff":               {`[` + ruffEntry + `]`, "block high F401 a.py:1"},
	"ruff, syntax error": {`[` + strings.Replace(ruffEntry, `"F401"`, "null", 1) + `]`, "block(partial) high - a.py:1"},
	"ruff, notebook":     {`[{"cell": 2, ` + ruffEntry[1:] + `]`, "block high F401 a.py:0"},

	"golangci-lint": {
		`{"Issues": [{"FromLinter": "gofmt", "Text": "M", "Severity": "warning", "Pos": {"Filename": "a.go", "Line": 4}, "LineRange": {"From": 4, "To": 5},` +
			`"Replacement": {"NewLines": ["a", "b"]}}], "Report": {}}` + "\n1 issues:\n* gofmt: 1\n",
		"concerns medium gofmt a.go:4-5=a\nb",
	},
	"golangci-lint, clean":     {`{"Issues": null, "Report": {"Linters": []}}`, "approve"},
	"golangci-lint, error":     {`{"Issues": [], "Report": {"Error": "no go files"}}`, "failed"},
	"golangci-lint, typecheck": {`{"Issues": [{"FromLinter": "typecheck", "Text": "M", "Pos": {"Filename": "a.go", "Line": 1}}]}`, "block(partial) high typecheck a.go:1"},

	"bandit": {
		`{"errors": [], "results": [{"filename": "./a.py", "issue_severity": "MEDIUM", "issue_text": "M", "line_number": 3, "line_range": [3, 4], "test_id": "B608"}]}`,
		"concerns medium B608 a.py:3-4",
	},
	"bandit, clean":      {`{"errors": [], "metrics": {"_totals": {}}, "results": []}`, "approve"},
	"bandit, errors":     {`{"errors": [{"filename": "a.py", "reason": "syntax error"}], "metrics": {"_totals": {}}, "results": []}`, "failed"},
	"bandit, no results": {`{"errors": [], "metrics": {"_totals": {}}}`, "failed"},

	"nothing":                {"", "error: not a scanner's"},
	"a verdict with a scan":  {`{"verdict": "reject", "issues": [], "report": {}}`, "error: not a scanner's"},
	"a verdict after a scan": {`{"diagnostics": []} {"verdict": "reject"}`, "error: not a scanner's"},
}

func TestLinters(t *testing.T) {
	for name, c := range linterCases {
		check(t, name, c.text, c.want)
	}
}

func TestExitStatus(t *testing.T) {
	const succeeded = `"invocations": [{"executionSuccessful": true}], `
	for _, c := range []struct {
		text   string
		status int
		want   string
	}{
		{ruffEntry, 1, "block high F401 a.py:1"},
		{ruffEntry, 2, "block(partial) high F401 a.py:1"},
		{"[]", 1, "failed"},
		{sarif("", oneNote), 137, "failed low R :0"},
		{sarif("", succeeded+oneNote), 3, "concerns low R :0"},
		{sarif("", succeeded+`"results": []`), 1, "failed"},
	} {
		if got := outline(parse(c.text, c.status)); got != c.want {
			t.Errorf("%s with status %d: got %q, want %q", c.text, c.status, got, c.want)
		}
	}
}

func TestTheLimitCountsOnlyFindingsInScope(t *testing.T) {
	line := func(path, severity string) string {
		return fmt.Sprintf(`{"message": "M", "severity": %q, "location": {"path": %q}}`+"\n", severity, path)
	}
	text := line("old", "ERROR") + strings.Repeat(line("old", "WARNING"), 5000) + line("new", "INFO")
	read := func(keep func(events.Finding) bool) (*events.Verdict, error) {
		return importer.Options{Keep: keep}.ParseScan(importer.Output{Stdout: []byte(text)}, "judge", "")
	}
	v, err := read(func(f events.Finding) bool { return f.Path == "new" })
	if err != nil || len(v.Findings) != events.MaxFindings {
		t.Fatalf("got %.200s", outline(v, err))
	}
	if v.Findings[0].Severity != events.High || v.Findings[events.MaxFindings-1].Path != "new" || !strings.HasSuffix(v.Reasoning, "4002 medium.") {
		t.Errorf("the severe finding, the one in scope or the count of the rest is lost: %s", v.Reasoning)
	}
	for _, keep := range []func(events.Finding) bool{nil, func(f events.Finding) bool { return f.Path == "old" }} {
		if _, err := read(keep); err == nil || !strings.Contains(err.Error(), "more than 1000 findings") {
			t.Errorf("with too many in scope: got %v", err)
		}
	}
}

func TestAResultIsAtItsFirstLocationInScope(t *testing.T) {
	at := func(path string) string { return `{"physicalLocation": {"artifactLocation": {"uri": "` + path + `"}}}` }
	log := sarif(`"rules": []`, `"results": [{`+said+`, "locations": [`+at("old")+`, `+at("file:///repo/new")+`]}]`)
	for changed, want := range map[string]string{"new": "new", "other": "old"} {
		options := importer.Options{Root: "/repo", Keep: func(f events.Finding) bool { return f.Path == changed }}
		if got := outline(options.ParseScan(importer.Output{Stdout: []byte(log)}, "judge", "")); got != "concerns medium R "+want+":0" {
			t.Errorf("with %s changed: got %s", changed, got)
		}
	}
}

// FuzzScan checks that a verdict can be sent, and that a command which failed without findings never votes.
func FuzzScan(f *testing.F) {
	for _, c := range linterCases {
		f.Add(c.text)
	}
	f.Add(sarif("", oneError))
	f.Fuzz(func(t *testing.T, text string) {
		v, err := parse(text, 1)
		if err != nil {
			return
		}
		if v.Verdict == "approve" {
			t.Errorf("exit status 1 gave an approval")
		}
		event, err := events.New("source", "1", "review", v)
		if err := errors.Join(err, new(events.Verdict).UnmarshalJSON(event.Data)); err != nil {
			t.Error(err)
		}
	})
}
