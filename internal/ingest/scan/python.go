package scan

import (
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// isRuff recognises one of ruff's diagnostics.
func isRuff(n *jsondoc.Node) bool {
	return n.Has("filename") && n.Has("code") && n.Has("message") && n.Has("location")
}

// ruffFailures are the codes of a file that ruff could not read or parse. Versions 0.5 to 0.12 give a syntax error no code.
var ruffFailures = []string{"", "invalid-syntax", "E999", "E902", "io-error", "panic"}

func readRuff(run *Run, diagnostic *jsondoc.Node) error {
	// Older versions state no severity, and call every diagnostic an error in their SARIF.
	n := note{
		Finding: events.Finding{
			Rule: diagnostic.Get("code").Text(), Severity: events.High, Path: diagnostic.Get("filename").Text(),
			Suggestion: diagnostic.Get("fix", "message").Text(),
		},
		message: diagnostic.Get("message").Text(),
		help:    diagnostic.Get("url").Text(),
		level:   diagnostic.Get("severity").Text(),
	}
	if slices.Contains(ruffFailures, n.Rule) {
		run.failf("%s: %s", cleanPath(n.Path, run.root), n.message)
	}
	// In a notebook the rows are those of a cell, and not of the file.
	if diagnostic.Get("cell") != nil {
		return run.add(n)
	}
	n.locate(ruffRegion(diagnostic))
	if edit := only(diagnostic.Get("fix", "edits")); edit != nil && diagnostic.Get("fix", "applicability").Text() == "safe" {
		n.replace(ruffRegion(edit), edit.Get("content").Text())
	}
	return run.add(n)
}

func ruffRegion(n *jsondoc.Node) region {
	return region{
		line: position(n.Get("location", "row")), column: position(n.Get("location", "column")),
		endLine: position(n.Get("end_location", "row")), endColumn: position(n.Get("end_location", "column")),
	}
}

func isBandit(n *jsondoc.Node) bool {
	return n.Get("metrics").Has("_totals") || n.Get("results").First().Has("issue_severity")
}

func readBandit(run *Run, report *jsondoc.Node) error {
	for _, skipped := range report.Get("errors").Elements() {
		run.failf("%s: %s", cleanPath(skipped.Get("filename").Text(), run.root), skipped.Get("reason").Text())
	}
	if report.Get("results") == nil {
		run.failf("the report has no list of results")
	}
	return each(report, "results", func(issue *jsondoc.Node) error {
		n := note{
			Finding: events.Finding{
				Rule: issue.Get("test_id").Text(), Severity: events.Medium, Category: "security",
				Path: issue.Get("filename").Text(), Line: position(issue.Get("line_number")),
			},
			message: issue.Get("issue_text").Text(),
			help:    issue.Get("more_info").Text(),
		}
		if word := issue.Get("issue_severity").Text(); word != "UNDEFINED" {
			n.level = word
		}
		for _, line := range issue.Get("line_range").Elements() {
			n.EndLine = max(n.EndLine, position(line))
		}
		return run.add(n)
	})
}
