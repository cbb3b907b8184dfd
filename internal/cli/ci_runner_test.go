package cli

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/gavel/gavel/internal/forge/comment/commenttest"
)

// ciRunner runs a CI job's scripts in a folder of its own.
type ciRunner struct {
	t   *testing.T
	dir string
	env map[string]string
}

func newRunner(t *testing.T, env map[string]string) *ciRunner {
	for _, program := range []string{"bash", "git", "tar"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "true" {
			t.Fatal(err)
		} else if err != nil {
			t.Skip(err)
		}
	}
	r := &ciRunner{t, t.TempDir(), map[string]string{
		"PATH": os.Getenv("PATH"), "TMPDIR": t.TempDir(), "RUNNER_TEMP": t.TempDir(),
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	}}
	maps.Copy(r.env, env)
	return r
}

// try returns a script's output and exit status.
func (r *ciRunner) try(script string) (string, int) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir = r.dir
	for name, value := range r.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		r.t.Fatal(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

func (r *ciRunner) run(script string, want int) string {
	r.t.Helper()
	out, status := r.try(script)
	if status != want {
		r.t.Fatalf("%s\ngot exit status %d, want %d:\n%s", script, status, want, out)
	}
	return out
}

func (r *ciRunner) has(text string, parts ...string) {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			r.t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func (r *ciRunner) onlyComment(host *commenttest.Server, parts ...string) {
	r.t.Helper()
	if all := host.Comments(); len(all) != 1 {
		r.t.Fatalf("the comments are %+v", all)
	}
	r.has(host.Comments()[0].Body, parts...)
}

func readRepoFile(t *testing.T, name string, into any) string {
	data, err := os.ReadFile(filepath.Join("../..", name))
	if err == nil && into != nil {
		err = yaml.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// gitHubStep is a step of a workflow or of the Action.
type gitHubStep struct {
	Run, Uses string
	Env, With map[string]string
}

var gitHubExpression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

// expand replaces GitHub's expressions by their values.
func (r *ciRunner) expand(text string, values map[string]string) string {
	return gitHubExpression.ReplaceAllStringFunc(text, func(found string) string {
		value, known := values[gitHubExpression.FindStringSubmatch(found)[1]]
		if !known {
			r.t.Fatalf("%s has no value", found)
		}
		return value
	})
}

// step runs a step's script with its variables.
func (r *ciRunner) step(step gitHubStep, values map[string]string) (string, int) {
	if strings.Contains(step.Run, "${{") {
		r.t.Errorf("an expression is interpolated into a script:\n%s", step.Run)
	}
	for name, text := range step.Env {
		r.env[name] = r.expand(text, values)
	}
	return r.try(step.Run)
}

// action runs the Action's last step, for a pull request with the given base commit.
func (r *ciRunner) action(base string, inputs map[string]string) (string, int) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []gitHubStep }
	}
	readRepoFile(r.t, "action.yml", &action)
	values := map[string]string{"github.event.pull_request.base.sha": base}
	for name, input := range action.Inputs {
		values["inputs."+name] = input.Default
	}
	values["inputs.binary"] = "gavel"
	values["inputs.token"] = commenttest.AppToken
	for name, value := range inputs {
		if _, declared := action.Inputs[name]; !declared {
			r.t.Fatalf("the Action has no input %s", name)
		}
		values["inputs."+name] = value
	}
	return r.step(action.Runs.Steps[len(action.Runs.Steps)-1], values)
}
