// Package preset knows how to run common coding agents and linters as judges, without letting them change files.
package preset

import (
	"path"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/lib/lists"
)

// Preset is one tool's command line.
type Preset struct {
	Name, Program string
	// Flags make the tool print what gavel reads, and keep it from writing.
	Flags []string
	// Extensions are those of the files that a linter reads. A coding agent has none, and reads a prompt.
	Extensions []string
	// Everything are the arguments with which a linter reads the whole project.
	Everything []string
	// ByPackage is set for a linter that cannot check single files, only whole packages. It is always run with Everything.
	ByPackage bool
}

var all = []Preset{
	// Print mode does not ask whether to trust the checkout, so these flags turn off the checkout's own hooks and MCP servers.
	{Name: "claude-code", Program: "claude", Flags: []string{
		"--print", "--output-format", "json", "--tools", "Read,Grep,Glob",
		"--setting-sources", "user", "--strict-mcp-config", "--no-session-persistence",
	}},
	{Name: "codex", Program: "codex", Flags: []string{"exec", "--sandbox", "read-only", "--ephemeral", "--skip-git-repo-check", "--json", "-"}},
	// With no terminal, the default mode denies every action that needs approval. Plan mode is not safe: it goes on to carry out its plan.
	{Name: "gemini", Program: "gemini", Flags: []string{"--output-format", "json", "--approval-mode", "default"}},
	{
		Name: "ruff", Program: "ruff", Flags: []string{"check", "--no-fix", "--no-fix-only", "--no-cache", "--output-format", "json"},
		Extensions: []string{".py", ".pyi"}, Everything: []string{"."},
	},
	{
		Name: "bandit", Program: "bandit", Flags: []string{"--quiet", "--format", "json"},
		Extensions: []string{".py"}, Everything: []string{"--recursive", "."},
	},
	{
		Name: "eslint", Program: "eslint", Flags: []string{"--format", "json"},
		Extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"}, Everything: []string{"."},
	},
	// Remove the default limit of 50 issues per linter. Otherwise old issues could crowd out the ones in the change.
	{
		Name: "golangci-lint", Program: "golangci-lint", Flags: []string{
			"run", "--fix=false", "--output.json.path=stdout", "--show-stats=false", "--path-mode=abs",
			"--max-issues-per-linter=0", "--max-same-issues=0",
		},
		Extensions: []string{".go"}, Everything: []string{"./..."}, ByPackage: true,
	},
	{Name: "shellcheck", Program: "shellcheck", Flags: []string{"--format=checkstyle"}, Extensions: []string{".sh", ".bash"}},
}

// All returns the presets, the coding agents first.
func All() []Preset { return slices.Clone(all) }

// Find returns the preset with this name, or the zero value.
func Find(name string) Preset {
	return lists.Find(all, func(p Preset) bool { return p.Name == name })
}

// Names lists the presets for a message.
func Names() string {
	return strings.Join(lists.Map(all, func(p Preset) string { return p.Name }), ", ")
}

// IsLinter reports whether the tool reads files and not a prompt.
func (p Preset) IsLinter() bool { return len(p.Extensions) > 0 }

// Lints reports whether the tool is a linter for this kind of file.
func (p Preset) Lints(file string) bool {
	return slices.Contains(p.Extensions, strings.ToLower(path.Ext(file)))
}
