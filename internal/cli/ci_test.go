package cli

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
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
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("CI scripts need bash")
	}
	env["PATH"] = os.Getenv("PATH")
	return &ciRunner{t, t.TempDir(), env}
}

func (r *ciRunner) run(script string, want int) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Dir = r.dir
	for name, value := range r.env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != want {
		r.t.Fatalf("%s\ngot %v, want exit status %d:\n%s", script, err, want, out)
	}
	return string(out)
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

func TestCIHowTo(t *testing.T) {
	r := newRunner(t, map[string]string{})
	blocks := regexp.MustCompile("(?s)```sh\n(.*?# exit status (\\d))\n```").FindAllStringSubmatch(readRepoFile(t, "docs/howto/ci.md", nil), -1)
	for _, block := range blocks {
		status, _ := strconv.Atoi(block[2])
		r.run(block[1], status)
	}
	r.run("grep -q 'retry path' gavel.md && grep -q 'retry path' gavel.sarif", 0)
}

const twoVerdicts = `mkdir verdicts; echo '{"verdict": "approve"}' | tee verdicts/security.json > verdicts/tests.json`

func TestCIAction(t *testing.T) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	readRepoFile(t, "action.yml", &action)
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression is interpolated into a script:\n%s", step.Run)
		}
	}
	host := commenttest.Start(t)
	r := newRunner(t, map[string]string{
		"GITHUB_API_URL": host.URL, "GITHUB_REPOSITORY": "acme/api", "GITHUB_EVENT_PATH": "event.json",
		"GITHUB_STEP_SUMMARY": "summary.md", "GITHUB_OUTPUT": "outputs",
	})
	decide := func(inputs map[string]string, want int) string {
		t.Helper()
		with := map[string]string{"binary": "gavel", "token": commenttest.AppToken, "judges": "security, tests, style", "title": `$(touch ran)"; touch ran`}
		maps.Copy(with, inputs)
		step := action.Runs.Steps[len(action.Runs.Steps)-1]
		for name, expression := range step.Env {
			input := strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")
			value, given := with[input]
			if declared, ok := action.Inputs[input]; !ok {
				t.Fatalf("%s is not an input", expression)
			} else if !given {
				value = declared.Default
			}
			r.env[name] = value
		}
		return r.run("rm -f summary.md outputs\n"+step.Run, want)
	}
	r.run(twoVerdicts+`; echo '{"pull_request": {"number": 7, "head": {"repo": {"full_name": "someone/api"}}}}' > event.json`, 0)

	r.has(decide(nil, 3), "::stop-commands::", "comment created")
	r.onlyComment(host, "style", "touch ran")
	r.has(r.run("cat outputs", 0), "gate=none\n", "outcome=no_decision\n")

	r.run(`echo '{"verdict": "approve", "findings": ["A name is unclear"]}' > verdicts/style.json`, 0)
	decide(map[string]string{"paths": "verdicts/security.json\n\n  verdicts/tests.json\nverdicts/style.json\n"}, 0)
	r.onlyComment(host, "A name is unclear")
	r.has(r.run("cat outputs summary.md gavel.sarif", 0), "gate=pass\n", "sarif-file=gavel.sarif\n", "A name is unclear", `"version": "2.1.0"`)

	r.has(decide(map[string]string{"token": commenttest.ReadOnlyToken, "title": "From a fork"}, 0), "no comment: a job for a fork")
	r.has(r.run("cat summary.md", 0), "From a fork")

	// Bad input must not leave the earlier pass on show.
	r.run(`echo '{"verdict": ' > verdicts/style.json`, 0)
	decide(nil, 2)
	r.onlyComment(host, "Not decided", "never closed")
	r.has(decide(map[string]string{"judges": ""}, 2), "Set the input judges")
	r.run("test ! -e ran", 0)
}

func TestCIGitLabExample(t *testing.T) {
	var pipeline struct{ Gate struct{ Script []string } }
	readRepoFile(t, "examples/ci/gitlab.yml", &pipeline)
	host := commenttest.Start(t)
	r := newRunner(t, map[string]string{
		"CI_API_V4_URL": host.URL + "/api/v4", "CI_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7",
		"CI_MERGE_REQUEST_TITLE": "Retry webhooks", "GITLAB_TOKEN": commenttest.UserToken,
	})
	script := strings.Join(pipeline.Gate.Script, "\n")
	r.run(twoVerdicts, 0)
	r.run(script, 3)
	r.run(`echo '{"verdict": "reject", "findings": ["A name is unclear"]}' > verdicts/style.json`, 0)
	r.run(script, 1)
	r.onlyComment(host, "Retry webhooks", "A name is unclear")

	r.run(`gavel decide --ci `+strconv.Quote(absolute(t, "../../examples/vote")), 3)
	r.onlyComment(host, "of 2 reviews pass")
	r.run("gavel comment gavel.md", 0)
	r.onlyComment(host, "Retry webhooks")
	r.has(r.run("gavel comment - < /dev/null", 2), "no text")
	r.has(r.run("GITLAB_TOKEN=old gavel comment gavel.md", 2), "401")
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
