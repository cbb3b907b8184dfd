package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/internal/config/preset"
	"github.com/gavel/gavel/internal/ingest/diff"
)

// judge is a coding agent, a model or a linter that detect has found.
type judge struct {
	// name is the agent's, and source says where it was found.
	name, source string
	// settings are the agent's lines of YAML.
	settings []string
	linter   bool
}

// found is what a first configuration is made of.
type found struct {
	judges []judge
	// notes say what was found and is not used, and why.
	notes []string
}

// detect looks for judges, and runs none of them. It prefers coding agents to API keys, and those to Ollama.
func detect(ctx context.Context, repository diff.Repository) (*found, error) {
	files, err := repository.Tracked(ctx)
	if err != nil {
		return nil, err
	}
	f := new(found)
	f.findCodingAgents()
	f.findKeys()
	f.findOllama(ctx)
	if len(f.judges) == 0 {
		f.notes = append(f.notes, "No model was found. Only the files that a linter reads will be judged.")
	}
	f.findLinters(repository.Root, files)
	if len(f.judges) == 0 {
		return nil, errors.New("found nothing that can judge; install Claude Code, Codex or Gemini CLI, set ANTHROPIC_API_KEY or OPENAI_API_KEY, " +
			"start Ollama with a model, or install a linter for this project")
	}
	return f, nil
}

func (f *found) findCodingAgents() {
	for _, p := range preset.All() {
		if path, err := exec.LookPath(p.Program); err == nil && !p.IsLinter() {
			f.judges = append(f.judges, judge{name: p.Program, source: path, settings: []string{"preset: " + p.Name}})
		}
	}
}

func (f *found) findKeys() {
	hasAgent := len(f.judges) > 0
	for _, api := range []struct{ name, variable, model string }{
		{"anthropic", "ANTHROPIC_API_KEY", "claude-sonnet-4-6"},
		{"openai", "OPENAI_API_KEY", "gpt-5"},
	} {
		switch {
		case strings.TrimSpace(os.Getenv(api.variable)) == "":
		case hasAgent:
			f.notes = append(f.notes, "$"+api.variable+" is set, but a coding agent is used instead.")
		default:
			line := fmt.Sprintf(`%s: {model: %s, api_key: "${%s}"}`, api.name, api.model, api.variable)
			f.judges = append(f.judges, judge{name: api.name, source: api.model + ", with $" + api.variable, settings: []string{line}})
		}
	}
}

// findOllama adds an Ollama model. It contacts the server only if Ollama is installed or $OLLAMA_HOST is set, and no other model was found.
func (f *found) findOllama(ctx context.Context) {
	host := strings.TrimSpace(os.Getenv("OLLAMA_HOST"))
	if _, err := exec.LookPath("ollama"); err != nil && host == "" {
		return
	}
	if len(f.judges) > 0 {
		f.notes = append(f.notes, "Ollama is not used, since another model was found.")
		return
	}
	base := ollamaURL(host)
	model, err := ollamaModel(ctx, base)
	if err != nil {
		f.notes = append(f.notes, fmt.Sprintf("Ollama is not used: %v.", err))
		return
	}
	line := fmt.Sprintf("openai: {model: %q, base_url: %q, max_tokens_field: max_tokens}", model, base+"/v1")
	// Escape ${, so that a model name from the server cannot make the configuration read an environment variable.
	line = strings.ReplaceAll(line, "${", "$${")
	f.judges = append(f.judges, judge{name: "ollama", source: model + " at " + base, settings: []string{line, "parallel: 1"}})
}

// ollamaURL reads $OLLAMA_HOST, in which the scheme and the port are optional.
func ollamaURL(host string) string {
	host = strings.TrimRight(host, "/")
	if strings.Contains(host, "://") {
		return host
	}
	address := url.URL{Host: host}
	return "http://" + net.JoinHostPort(cmp.Or(address.Hostname(), "127.0.0.1"), cmp.Or(address.Port(), "11434"))
}

// ollamaModel returns the first model that is not for embeddings.
func ollamaModel(ctx context.Context, base string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base+"/api/tags", nil)
	if err != nil {
		return "", errors.New("$OLLAMA_HOST is not an address")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", errors.New("it does not answer; start it with `ollama serve`")
	}
	defer func() { _ = response.Body.Close() }()
	var tags struct {
		Models []struct {
			Name string `json:"name"`
		} `json:"models"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&tags); err != nil {
		return "", fmt.Errorf("its list of models cannot be read (%s)", response.Status)
	}
	for _, model := range tags.Models {
		if model.Name != "" && !strings.Contains(model.Name, "embed") {
			return model.Name, nil
		}
	}
	return "", errors.New("it has no chat model; get one with `ollama pull`")
}

// findLinters takes each installed linter for which the project has files.
func (f *found) findLinters(root string, files map[string]bool) {
	for _, p := range preset.All() {
		if !suits(p, files) {
			continue
		}
		// Prefer the project's own copy, which has the version that the project's settings were written for.
		for _, program := range []string{"node_modules/.bin/" + p.Program, ".venv/bin/" + p.Program, p.Program} {
			j := judge{name: p.Name, settings: []string{"preset: " + p.Name}, linter: true}
			lookFor := program
			if program != p.Program {
				lookFor = filepath.Join(root, program)
				j.settings = append(j.settings, "command: ["+program+"]")
			}
			var err error
			// Skip a program that is committed to the repository. The user did not install it, so it cannot be trusted.
			j.source, err = exec.LookPath(lookFor)
			if err == nil && !shipped(files, program) {
				f.judges = append(f.judges, j)
				break
			}
		}
	}
}

// shipped reports whether git tracks anything in the top folder of a program's path.
func shipped(files map[string]bool, program string) bool {
	folder, _, inProject := strings.Cut(program, "/")
	for file := range files {
		if top, _, _ := strings.Cut(file, "/"); inProject && strings.EqualFold(top, folder) {
			return true
		}
	}
	return false
}

// suits reports whether a linter can check the project. ESLint and golangci-lint fail without a certain file at the root.
func suits(p preset.Preset, files map[string]bool) bool {
	needs := map[string][]string{
		"eslint":        {"eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts", "eslint.config.mts"},
		"golangci-lint": {"go.mod"},
	}[p.Name]
	if needs != nil && !slices.ContainsFunc(needs, func(name string) bool { return files[name] }) {
		return false
	}
	for file := range files {
		if p.Lints(file) {
			return true
		}
	}
	return false
}
