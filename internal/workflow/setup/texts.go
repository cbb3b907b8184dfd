package setup

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/internal/lib/lists"
)

// WorkflowName is where the workflow for GitHub Actions goes, from the repository's root.
const WorkflowName = ".github/workflows/gavel.yml"

//go:embed github.yml
var githubWorkflow string

// config returns the text of the configuration.
func (f *found) config() string {
	models := lists.Filter(f.judges, func(j judge) bool { return !j.linter })
	var text strings.Builder
	text.WriteString("# The judges of `gavel review`, `run` and `triage`. After you edit this file, run `gavel allow`.\nagents:\n")
	for _, j := range f.judges {
		lines := slices.Clone(j.settings)
		switch {
		case j.linter:
		case len(models) == 1:
			lines = append(lines, "# Each seat is one call. Its last word picks a lens: bugs, security, tests or performance.",
				fmt.Sprintf("judges: [%s-bugs, %[1]s-security]", j.name))
		default:
			lines = append(lines, "judges: ["+j.name+"]")
		}
		writeAgent(&text, j.name, append(lines, "pipelines: [review]"))
	}
	if len(models) > 0 {
		text.WriteString("  # This one fills every seat of a panel, a committee, a triage or an arbitration.\n")
		writeAgent(&text, models[0].name+"-general", append(slices.Clone(models[0].settings), "roles: [judge, owner, synthesizer]", "pipelines: [default]"))
	}
	text.WriteString(`
pipelines:
  review:
    policy: code_review
    params:
      fail_on: high # the least severity that fails the review

review:
  # Lock files and generated files are always left out. Add others here, such as [vendor, "**/*.snap"].
  exclude: []
`)
	if len(models) == 1 && models[0].name == "ollama" {
		text.WriteString("  # This suits Ollama's default context. Raise it together with OLLAMA_CONTEXT_LENGTH.\n  part_bytes: 4000\n")
	}
	return text.String()
}

func writeAgent(text *strings.Builder, name string, lines []string) {
	fmt.Fprintf(text, "  - name: %s\n    %s\n", name, strings.Join(lines, "\n    "))
}

// inCI says how a job installs each judge, and which secret it needs.
var inCI = map[string]struct{ install, secret string }{
	"claude":        {"npm install --global @anthropic-ai/claude-code", "ANTHROPIC_API_KEY"},
	"codex":         {"npm install --global @openai/codex", "CODEX_API_KEY"},
	"gemini":        {"npm install --global @google/gemini-cli", "GEMINI_API_KEY"},
	"anthropic":     {"", "ANTHROPIC_API_KEY"},
	"openai":        {"", "OPENAI_API_KEY"},
	"ollama":        {"# Start Ollama here, or use a runner that can reach it.", ""},
	"ruff":          {"pipx install ruff", ""},
	"bandit":        {"pipx install bandit", ""},
	"eslint":        {`npm ci --ignore-scripts --prefix "$GITHUB_WORKSPACE"` + "\n          " + "npm install --global eslint", ""},
	"golangci-lint": {"go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@latest", ""},
}

// workflow returns a workflow for GitHub Actions that runs these judges on each pull request.
func (f *found) workflow() string {
	var installs, secrets strings.Builder
	for _, j := range f.judges {
		job := inCI[j.name]
		if job.install != "" {
			fmt.Fprintf(&installs, "          %s\n", job.install)
		}
		if program := ".venv/bin/" + j.name; slices.Contains(j.settings, "command: ["+program+"]") {
			fmt.Fprintf(&installs, "          mkdir -p \"$GITHUB_WORKSPACE/.venv/bin\"\n          ln -sf \"$(command -v %s)\" \"$GITHUB_WORKSPACE/%s\"\n", j.name, program)
		}
		if job.secret != "" {
			fmt.Fprintf(&secrets, "          %s: ${{ secrets.%[1]s }}\n", job.secret)
		}
	}
	return strings.NewReplacer("#INSTALL\n", installs.String(), "#SECRETS\n", secrets.String()).Replace(strings.ReplaceAll(githubWorkflow, "\r\n", "\n"))
}
