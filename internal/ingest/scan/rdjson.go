package scan

import (
	"cmp"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// isRDJSON recognises reviewdog's DiagnosticResult. Other tools have a list of
// diagnostics too, but with members of their own beside it.
func isRDJSON(n *jsondoc.Node) bool {
	for name := range n.Members() {
		if name := events.Fold(name); name != "diagnostics" && name != "source" && name != "severity" && name != "$schema" {
			return false
		}
	}
	return n.Has("diagnostics")
}

// isDiagnostic recognises a line of rdjsonl.
func isDiagnostic(n *jsondoc.Node) bool {
	return n.Has("message") && (n.Get("location").Has("path") || n.Get("source").Has("name") || n.Get("code").Has("value"))
}

func readRDJSON(run *Run, report *jsondoc.Node) error {
	run.setName(report.Get("source", "name").Text())
	return each(report, "diagnostics", func(diagnostic *jsondoc.Node) error {
		return addDiagnostic(run, diagnostic, report.Get("severity"))
	})
}

// readDiagnosticLine reads one line of rdjsonl. It does not name the judge after the tool, because one file may have lines from several tools.
func readDiagnosticLine(run *Run, diagnostic *jsondoc.Node) error {
	run.tool = cmp.Or(run.tool, diagnostic.Get("source", "name").Text())
	return addDiagnostic(run, diagnostic, nil)
}

// rdjsonSeverities are the values of the Severity enum that ParseLevel does not know. Protocol Buffers allows numbers.
var rdjsonSeverities = map[string]string{"unknown_severity": "", "0": "", "1": "error", "2": "warning", "3": "info"}

func rdjsonSeverity(n *jsondoc.Node) string {
	if word, ok := rdjsonSeverities[events.Fold(n.Text())]; ok {
		return word
	}
	return n.Text()
}

func addDiagnostic(run *Run, diagnostic, defaultSeverity *jsondoc.Node) error {
	n := note{
		Finding: events.Finding{Rule: diagnostic.Get("code", "value").Text(), Severity: events.Medium, Path: diagnostic.Get("location", "path").Text()},
		message: diagnostic.Get("message").Text(),
		help:    diagnostic.Get("code", "url").Text(),
		level:   cmp.Or(rdjsonSeverity(diagnostic.Get("severity")), rdjsonSeverity(defaultSeverity)),
	}
	n.locate(rdjsonRegion(diagnostic.Get("location", "range")))
	if suggestion := only(diagnostic.Get("suggestions")); suggestion != nil {
		// A range with no end is empty, so its text is an insertion and not a replacement.
		edited := rdjsonRegion(suggestion.Get("range"))
		if edited.endLine > 0 && (edited.column == 0) == (edited.endColumn == 0) {
			n.replace(edited, suggestion.Get("text").Text())
		}
	}
	return run.add(n)
}

func rdjsonRegion(n *jsondoc.Node) region {
	return region{
		line: position(n.Get("start", "line")), column: position(n.Get("start", "column")),
		endLine: position(n.Get("end", "line")), endColumn: position(n.Get("end", "column")),
	}
}
