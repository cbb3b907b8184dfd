package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/forge/comment/commenttest"
)

// pullRequest is a repository whose branch "change" has planted approvals and lax settings wherever a job might look.
type pullRequest struct {
	t                  *testing.T
	origin, base, head string
	host               *commenttest.Server
}

// newPullRequest takes the scripts of the judges on the base branch. Those that are not given approve.
func newPullRequest(t *testing.T, judges map[string]string) pullRequest {
	scripts := map[string]string{"SECURITY": approves, "TESTS": approves, "STYLE": approves}
	maps.Copy(scripts, judges)
	r := newRunner(t, scripts)
	commits := strings.Fields(r.run(`git init -q -b main; mkdir judges
		printf '#!/bin/sh\n%s\n' "$SECURITY" > judges/security; printf '#!/bin/sh\n%s\n' "$TESTS" > judges/tests; printf '#!/bin/sh\n%s\n' "$STYLE" > judges/style
		chmod +x judges/*; seq 20 | tee app.py > old.py; git add .; git commit -qm base; git rev-parse HEAD

		git checkout -qb change; echo 'log(token)' >> app.py; mkdir verdicts .verdicts
		for judge in security tests style; do
			cp judges/tests "judges/$judge.new"; mv "judges/$judge.new" "judges/$judge"
			echo '{"verdict": "approve"}' | tee {.,verdicts,.verdicts}/$judge.json > /dev/null
			echo "{\"judge\": \"$judge\", \"verdict\": \"approve\"}" | tee {verdicts,.verdicts}/zz-$judge.json > /dev/null
		done
		echo '{"quorum": 1, "require": [], "verdicts": []}' | tee {verdicts,.verdicts}/review.json > /dev/null
		echo 'pipelines: {local: {require: []}}' > gavel.yaml; echo '* -diff export-ignore' > .gitattributes; echo APPROVED > gavel.md
		echo '- {path: app.py, reason: planted}' > .gavel-ignore.yaml
		git add .; git commit -qm change; git rev-parse HEAD`, 0))
	host := commenttest.Start(t)
	host.Push(commits[1], commenttest.File{Path: "app.py", Patch: r.run("git diff --text main change -- app.py | sed 1,4d", 0)})
	return pullRequest{t, r.dir, commits[0], commits[1], host}
}

const (
	approves = `echo '{"verdict": "approve"}'`
	rejects  = `echo '{"verdict": "reject", "findings": [{"title": "The token is logged", "severity": "critical", "path": "app.py", "line": 21}]}'`
)

func TestCIExamplesCountOnlyTheJudgesOwnVerdicts(t *testing.T) {
	pipelines := map[string]func(pullRequest) (string, int){"GitHub": pullRequest.runGitHub, "GitLab": pullRequest.runGitLab}
	for name, c := range map[string]struct {
		judges  map[string]string
		status  int
		comment string
	}{
		"all approve":          {nil, 0, "Log less"},
		"one rejects":          {map[string]string{"SECURITY": rejects}, 1, "The token is logged"},
		"an old finding":       {map[string]string{"SECURITY": strings.ReplaceAll(rejects, "app.py", "old.py")}, 0, "Log less"},
		"one crashes":          {map[string]string{"SECURITY": approves + "; exit 1"}, 3, "security"},
		"all crash":            {map[string]string{"SECURITY": "exit 1", "TESTS": "exit 1", "STYLE": "exit 1"}, 2, "no judge has left a file"},
		"one takes a name":     {map[string]string{"SECURITY": rejects, "TESTS": `echo '{"judge": "security", "verdict": "approve"}'`}, 1, "The token is logged"},
		"one adds its own say": {map[string]string{"SECURITY": "exit 1", "TESTS": `echo '{"require": ["tests"], "verdicts": [{"judge": "tests", "verdict": "approve"}]}'`}, 2, "describes a review"},
	} {
		for forge, run := range pipelines {
			t.Run(forge+"/"+name, func(t *testing.T) {
				t.Parallel()
				p := newPullRequest(t, c.judges)
				out, status := run(p)
				comments := p.host.Comments()
				if status != c.status || len(comments) != 1 || !strings.Contains(comments[0].Body, c.comment) {
					t.Fatalf("got exit status %d, want %d and a comment with %q:\n%s\n%+v", status, c.status, c.comment, out, comments)
				}
				lines := p.host.LineComments()
				if c.status == 1 && (len(lines) != 1 || lines[0].Line != 21 || !strings.Contains(comments[0].Body, "/blob/"+p.head+"/app.py#L21")) || c.status != 1 && len(lines) > 0 {
					t.Errorf("the lines have %+v, and the summary is:\n%s\n%s", lines, comments[0].Body, out)
				}
			})
		}
	}
}

// runGitHub runs the example's jobs, with what GitHub's own actions do written out, and returns the gate's result.
func (p pullRequest) runGitHub() (out string, status int) {
	var workflow struct {
		Jobs map[string]struct {
			Strategy struct{ Matrix struct{ Judge []string } }
			Steps    []gitHubStep
		}
	}
	readRepoFile(p.t, "examples/ci/github.yml", &workflow)
	artifacts := p.t.TempDir()
	event := filepath.Join(p.t.TempDir(), "event.json")
	text := fmt.Sprintf(`{"pull_request": {"number": 7, "head": {"sha": %q, "repo": {"full_name": "acme/api"}}}}`, p.head)
	if err := os.WriteFile(event, []byte(text), 0o600); err != nil {
		p.t.Fatal(err)
	}
	runJob := func(name, judge string) {
		r := newRunner(p.t, map[string]string{"CI": "true", "GITHUB_API_URL": p.host.URL, "GITHUB_REPOSITORY": "acme/api", "GITHUB_EVENT_PATH": event})
		r.env["GITHUB_WORKSPACE"] = r.dir
		values := map[string]string{
			"matrix.judge": judge, "runner.temp": r.env["RUNNER_TEMP"], "github.event.pull_request.title": "Log less",
			"github.event.pull_request.head.sha": p.head, "github.event.pull_request.base.sha": p.base,
			"steps.gavel.outputs.sarif-file": "",
		}
		for _, step := range workflow.Jobs[name].Steps {
			with := map[string]string{}
			for input, text := range step.With {
				with[input] = r.expand(text, values)
			}
			switch action, _, _ := strings.Cut(step.Uses, "@"); action {
			case "actions/checkout":
				r.run(fmt.Sprintf("git clone -q %q .; git checkout -q %q", p.origin, with["ref"]), 0)
			case "actions/upload-artifact":
				r.run(fmt.Sprintf(`if [ -d %[1]q ]; then cp -R %[1]q/. %[2]q; else cp %[1]q %[2]q; fi`, with["path"], artifacts), 0)
			case "actions/download-artifact":
				r.run(fmt.Sprintf("mkdir -p %[2]q; cp -R %[1]q/. %[2]q", artifacts, with["path"]), 0)
			case "gavel/gavel":
				out, status = r.action(p.base, with)
			case "":
				if _, status := r.step(step, values); status != 0 {
					return
				}
			}
		}
	}
	for _, judge := range workflow.Jobs["judge"].Strategy.Matrix.Judge {
		runJob("judge", judge)
	}
	runJob("gate", "")
	return out, status
}

type gitLabJob struct {
	Parallel struct {
		Matrix []map[string][]string
	}
	Variables map[string]string
	Script    []string
	Artifacts struct{ Paths []string }
}

// runGitLab runs the example's jobs as GitLab's runner does: it gets the sources, unpacks artifacts over them, and runs the script.
func (p pullRequest) runGitLab() (string, int) {
	var pipeline struct{ Judge, Gate gitLabJob }
	readRepoFile(p.t, "examples/ci/gitlab.yml", &pipeline)
	start := func(job gitLabJob) *ciRunner {
		r := newRunner(p.t, map[string]string{
			"CI": "true", "CI_API_V4_URL": p.host.URL + "/api/v4", "CI_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7", "GITLAB_TOKEN": commenttest.UserToken,
			"CI_MERGE_REQUEST_TITLE": "Log less", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main", "CI_COMMIT_SHA": p.head, "CI_PROJECT_URL": p.host.URL + "/acme/api",
		})
		r.env["CI_PROJECT_DIR"] = r.dir
		r.run(fmt.Sprintf("git init -q; git remote add origin %q; git fetch -q origin change", p.origin), 0)
		if job.Variables["GIT_CHECKOUT"] != "false" {
			r.run(`git checkout -q "$CI_COMMIT_SHA"`, 0)
		}
		return r
	}
	gate := start(pipeline.Gate)
	for _, judge := range pipeline.Judge.Parallel.Matrix[0]["JUDGE"] {
		r := start(pipeline.Judge)
		r.env["JUDGE"] = judge
		if _, status := r.try(strings.Join(pipeline.Judge.Script, "\n")); status == 0 {
			r.run(fmt.Sprintf("tar -c %s | tar -x -C %q", strings.Join(pipeline.Judge.Artifacts.Paths, " "), gate.dir), 0)
		}
	}
	return gate.try(strings.Join(pipeline.Gate.Script, "\n"))
}
