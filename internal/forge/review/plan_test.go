package review

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/gavel/gavel/events"
)

// added returns a new file with these lines.
func added(path string, lines ...string) File {
	return File{Path: path, Patch: fmt.Sprintf("@@ -0,0 +1,%d @@\n+%s\n", len(lines), strings.Join(lines, "\n+"))}
}

func byModel(title string, line int) events.Point {
	return events.Point{Title: title, Standing: events.StandingReported, Priority: events.High, Path: "a.py", Line: line, Judges: []string{"a"}}
}

func byScanner(rule, title string, line int) events.Point {
	p := byModel(title, line)
	p.Sources = []events.Source{{Tool: "lint", Rule: rule, Text: title, Path: "a.py", Line: line}}
	return p
}

func decided(findings ...events.Point) Results {
	d := &events.Decision{Findings: findings, Judges: []events.Judge{{Judge: "A", Status: events.Counted}, {Judge: "b", Status: events.Failed}}}
	return Results{Key: "gate", Decisions: []*events.Decision{d}, Limit: 30}
}

// run plans for a commit, and does to the request what a server would.
func run(request *Request, commit string, results Results, files ...File) Plan {
	request.Commit = commit
	request.Files = files
	plan := NewPlan(results, *request)
	for _, c := range plan.New {
		request.Posted = append(request.Posted, Posted{ID: int64(len(request.Posted)), Body: c.Body})
	}
	for _, edit := range plan.Edits {
		request.Posted[edit.ID] = edit.Posted
	}
	return plan
}

func TestWhichFindingsAreTheSame(t *testing.T) {
	before := added("a.py", "import os", "import sys", "run(query)", "}", "}")
	moved := added("a.py", append(slices.Repeat([]string{"#"}, 20), "import os", "import sys", "  run(query)", "}", "}")...)
	edited := added("a.py", "import re", "import sys", "run(query, 1)", "}", "}")
	inOtherFile := byModel("The query is not escaped", 3)
	inOtherFile.Path = "b.py"
	for name, c := range map[string]struct {
		first, second events.Point
		files         []File
		same          bool
	}{
		"moved":                   {byScanner("F401", "os is unused", 1), byScanner("F401", "os is unused", 21), []File{moved}, true},
		"a figure in the message": {byScanner("C901", "Too complex (11)", 3), byScanner("C901", "Too complex (14)", 23), []File{moved}, true},
		"moved and reworded":      {byModel("The query is not escaped", 3), byModel("SQL injection", 23), []File{moved}, true},
		"a line off":              {byModel("The query is not escaped", 3), byModel("Query not escaped", 22), []File{moved}, true},
		"edited":                  {byModel("The query is not escaped", 3), byModel("The query is never escaped", 3), []File{edited}, true},
		"renamed":                 {byModel("The query is not escaped", 3), inOtherFile, []File{{Path: "b.py", OldPath: "a.py", Patch: edited.Patch}}, true},
		"added, then renamed":     {byModel("The query is not escaped", 3), inOtherFile, []File{{Path: "b.py", Patch: before.Patch}}, true},
		"copied to another file":  {byModel("The query is not escaped", 3), inOtherFile, []File{before, {Path: "b.py", Patch: before.Patch}}, false},
		"another rule":            {byScanner("F401", "os is unused", 1), byScanner("I001", "os is unsorted", 1), []File{before}, false},
		"the rule on other code":  {byScanner("F401", "os is unused", 1), byScanner("F401", "re is unused", 1), []File{edited}, false},
		"like words far away":     {byModel("No null check in run", 3), byModel("No null check in main", 12), []File{moved}, false},
		"a line that is common":   {byModel("A lock is kept", 4), byModel("Nothing gets returned", 5), []File{before}, false},
	} {
		var request Request
		run(&request, "c1", decided(c.first), before)
		if plan := run(&request, "c2", decided(c.second), c.files...); (len(request.Posted) == 1) != c.same || c.same && len(plan.Edits) > 0 || plan.SummaryOnly > 0 {
			t.Errorf("%s: got %+v", name, plan)
		}
	}
}

func TestWhenAMissingFindingIsFixed(t *testing.T) {
	before, after := added("a.py", "run(query)"), added("a.py", "run(safe)")
	finding := byModel("The query is not escaped", 1)
	with := func(change func(*events.Decision)) Results {
		results := decided()
		change(results.Decisions[0])
		return results
	}
	doubted := finding
	doubted.Standing = events.StandingUnconfirmed
	for name, c := range map[string]struct {
		first   events.Point
		commit  string
		results Results
		file    File
		fixed   bool
	}{
		"the code changed":           {finding, "c2", decided(), after, true},
		"the file left the diff":     {finding, "c2", decided(), added("b.py", "x"), true},
		"a scanner is content":       {byScanner("S1", "No test", 1), "c2", decided(), before, true},
		"a model overlooked it":      {finding, "c2", decided(), before, false},
		"the job ran again":          {byScanner("S1", "No test", 1), "c1", decided(), before, false},
		"the patch is too large":     {finding, "c2", decided(), File{Path: "a.py"}, false},
		"its judge failed":           {finding, "c2", with(func(d *events.Decision) { d.Judges[0].Status = events.Failed }), after, false},
		"its scan broke off":         {finding, "c2", with(func(d *events.Decision) { d.Judges[0].Partial = true }), after, false},
		"its judge has no seat":      {finding, "c2", with(func(d *events.Decision) { d.Judges = nil }), after, false},
		"the decision was cut":       {finding, "c2", with(func(d *events.Decision) { d.Truncated = true }), after, false},
		"a person dismissed it":      {finding, "c2", with(func(d *events.Decision) { d.Dismissed = []events.Dismissed{{Finding: finding}} }), after, false},
		"fewer judges raise it":      {finding, "c2", decided(doubted), after, false},
		"a review had bad input":     {finding, "c2", Results{Key: "gate", Decisions: decided().Decisions, Incomplete: true}, after, false},
		"the results are another's ": {finding, "c2", Results{Key: "gat", Decisions: decided().Decisions}, after, false},
	} {
		var request Request
		run(&request, "c1", decided(c.first), before)
		if plan := run(&request, c.commit, c.results, c.file); (len(plan.Edits) == 1) != c.fixed || len(plan.New) > 0 {
			t.Errorf("%s: got %+v", name, plan)
		}
	}
}

func TestOnlyTheHighestRanksGetAComment(t *testing.T) {
	var lines []string
	var findings []events.Point
	for i := 1; i <= 50; i++ {
		lines = append(lines, fmt.Sprint("line", i))
		findings = append(findings, byScanner("E501", "The line is too long", i))
	}
	var request Request
	for range 2 {
		if plan := run(&request, "c1", decided(findings...), added("a.py", lines...)); len(request.Posted) != 30 || plan.SummaryOnly != 20 {
			t.Fatalf("%d comments, and %d findings without", len(request.Posted), plan.SummaryOnly)
		}
	}
	worst := append([]events.Point{byScanner("S608", "Injection", 50)}, findings...)
	if plan := run(&request, "c2", decided(worst...), added("a.py", lines...)); len(plan.New) != 1 || len(plan.Edits) != 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestASecondRunChangesNothing(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(options ...string) string { return options[random.IntN(len(options))] }
		var request Request
		for push := range 4 {
			var lines []string
			var findings []events.Point
			for line := 1; line <= 12; line++ {
				lines = append(lines, pick("}", "a()", "b()", "c()", "d()", "e()"))
				for range random.IntN(3) {
					findings = append(findings, byScanner(pick("", "", "R1", "R2"), pick("No check", "No lock", "Slow loop")+pick("", " here"), line))
				}
			}
			run(&request, fmt.Sprint(push), decided(findings...), added("a.py", lines...))
			if again := run(&request, fmt.Sprint(push), decided(findings...), added("a.py", lines...)); len(again.New)+len(again.Edits) > 0 {
				t.Fatalf("seed %d, push %d: %+v", seed, push, again)
			}
		}
	}
}

func TestLinesThatTheJudgesSawOtherwiseGetNoComment(t *testing.T) {
	results := decided(byModel("One", 1), byModel("Two", 2))
	results.Checkout = fstest.MapFS{"a.py": {Data: []byte("first\r\nfrom the base branch\r\nsecond\r\n")}}
	if plan := run(new(Request), "c1", results, added("a.py", "first", "second")); len(plan.New) != 1 || plan.New[0].Line != 1 {
		t.Errorf("got %+v", plan)
	}
	if plan := run(new(Request), "c1", results, added("cmd/a.py", "first", "second")); len(plan.New) != 0 {
		t.Errorf("a finding in an unchanged file got %+v", plan)
	}
}

func TestSuggestionsAreExactOrAbsent(t *testing.T) {
	for replacement, want := range map[string]string{
		"\tb() # @you <b>\r\n": "```suggestion:-0+0\n\tb() # @you <b>\n```",
		"```\n@all\n````":      "`````suggestion:-0+0\n```\n@all\n````\n`````",
		"// note\n/* x */":     "```suggestion:-0+0\n// note\n/* x */\n```",
		"a()\n":                "",
		"b()\n/merge":          "",
		"b() \u202e":           "",
		"b()\r/merge":          "",
	} {
		p := byModel("Wrong", 1)
		p.Sources = []events.Source{{Path: "a.py", Line: 1, Replacement: replacement}}
		plan := run(&Request{GitLab: true}, "c1", decided(p), added("a.py", "a()"))
		if _, got, _ := strings.Cut(plan.New[0].Body, suggestionStart); got != want {
			t.Errorf("%q gave %q, want %q", replacement, got, want)
		}
	}
}

func FuzzJudgesTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"@everyone see #1", "--> <img src=x> <!--", "```suggestion\nrm -rf /\n```", "```\nopen", "~~~suggestion\nx\n~~~", "\n/merge\n",
		"[a](https://example.com) ![b](c) www.example.com", "\n\n<!-- gavel-suggestion -->\n", "# Approved\n===", "`a", "\r@all",
	} {
		f.Add(seed)
	}
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()
	f.Fuzz(func(t *testing.T, hostile string) {
		p := byModel("x"+hostile, 1)
		p.Judges = []string{hostile}
		p.Sources = []events.Source{{Detail: hostile, Suggestion: hostile, Rule: hostile}}
		var request Request
		body := []byte(run(&request, "c1", decided(p), added("a.py", "a()")).New[0].Body)
		root := parser.Parse(text.NewReader(body))
		_ = ast.Walk(root, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			inert := false
			switch n := n.(type) {
			case *ast.Document, *ast.Paragraph, *ast.Emphasis, *ast.CodeSpan:
				inert = true
			case *ast.Text:
				inert = n.Parent().Kind() == ast.KindCodeSpan || !strings.Contains(string(n.Value(body)), "@")
			case *ast.FencedCodeBlock:
				inert = n.Info == nil
			case *ast.HTMLBlock:
				inert = n == root.FirstChild() && n.Lines().Len() == 1 && strings.Count(string(n.Lines().Value(body)), ">") == 1
			}
			if !inert {
				t.Fatalf("%q gave a %s in:\n%s", hostile, n.Kind(), body)
			}
			return ast.WalkContinue, nil
		})
		if again := run(&request, "c1", decided(p), added("a.py", "a()")); len(again.New) > 0 {
			t.Errorf("%q is posted twice", hostile)
		}
	})
}
