package scan

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

func isGolangci(n *jsondoc.Node) bool {
	return n.Has("Issues") && n.Get("Report").IsObject() || n.Get("Report").Has("Linters") || n.Get("Issues").First().Has("FromLinter")
}

func readGolangci(run *Run, report *jsondoc.Node) error {
	if problem := report.Get("Report", "Error").Text(); problem != "" {
		run.failf("%s", problem)
	}
	if !report.Has("Issues") {
		run.failf("the report has no list of issues")
	}
	return each(report, "Issues", func(issue *jsondoc.Node) error {
		// With no severity configured, golangci-lint calls an issue an error in its other formats.
		n := note{
			Finding: events.Finding{
				Rule: issue.Get("FromLinter").Text(), Severity: events.High, Path: issue.Get("Pos", "Filename").Text(),
				Line: position(issue.Get("Pos", "Line")), EndLine: position(issue.Get("LineRange", "To")),
			},
			message: issue.Get("Text").Text(),
			level:   issue.Get("Severity").Text(),
		}
		switch n.Rule {
		case "typecheck":
			// The other linters do not run on code that does not compile.
			run.failf("%s does not compile", cleanPath(n.Path, run.root))
		case "gosec":
			n.Category = "security"
		}
		lines := lists.Map(issue.Get("Replacement", "NewLines").Elements(), (*jsondoc.Node).Text)
		n.replace(region{line: cmp.Or(position(issue.Get("LineRange", "From")), n.Line), endLine: n.EndLine}, strings.Join(lines, "\n"))
		return run.add(n)
	})
}
