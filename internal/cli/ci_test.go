package cli

import (
	"maps"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gavel/gavel/internal/forge/comment/commenttest"
)

func TestCIHowTo(t *testing.T) {
	r := newRunner(t, map[string]string{})
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(readRepoFile(t, "docs/howto/ci.md", nil), -1)
	r.run(blocks[0][1], 0)
	r.dir = filepath.Join(r.dir, "demo")
	for _, block := range blocks[1:] {
		_, stated, _ := strings.Cut(block[1], "# exit status ")
		status, err := strconv.Atoi(stated)
		if err != nil {
			t.Fatalf("no exit status ends the block:\n%s", block[1])
		}
		r.run(block[1], status)
	}
	r.run("grep -q 'token is logged' ../gavel.md && grep -q 'token is logged' ../gavel.sarif && ! grep -q 'Unused import' ../gavel.sarif", 0)
}

const twoVerdicts = `mkdir verdicts; echo '{"verdict": "approve"}' | tee verdicts/security.json > verdicts/tests.json`

func TestCIAction(t *testing.T) {
	host := commenttest.Start(t)
	r := newRunner(t, map[string]string{
		"GITHUB_API_URL": host.URL, "GITHUB_REPOSITORY": "acme/api", "GITHUB_EVENT_PATH": "event.json",
		"GITHUB_STEP_SUMMARY": "summary.md", "GITHUB_OUTPUT": "outputs",
	})
	decide := func(inputs map[string]string, want int) string {
		t.Helper()
		with := map[string]string{"judges": "security, tests, style", "title": `$(touch ran)"; touch ran`}
		maps.Copy(with, inputs)
		r.run("rm -f summary.md outputs", 0)
		out, status := r.action("", with)
		if status != want {
			t.Fatalf("got exit status %d, want %d:\n%s", status, want, out)
		}
		return out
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

func TestCIActionTrustsNoCommittedFile(t *testing.T) {
	const strict, lax = `{"pipelines": {"pr": {"policy": "vote", "judges": ["a"], "params": {"pass": ["good"]}}}}`, `sed s/good/poor/`
	r := newRunner(t, nil)
	r.run(`git init -q; echo '`+strict+`' > gavel.yaml; echo '{"pass": ["good"]}' > params.json; git add .; git commit -qm base`, 0)
	base := strings.TrimSpace(r.run("git rev-parse HEAD", 0))
	r.run(`for f in gavel.yaml params.json; do git show HEAD:$f | `+lax+` > $f; done; cp gavel.yaml new.yaml
		mkdir verdicts empty; touch empty/.gitkeep; ln -s verdicts link; echo '{"verdict": "good"}' > verdicts/a.json; git add .; git commit -qm change
		mkdir made; echo '{"verdict": "poor"}' | tee made/a.json > empty/a.json; cp gavel.yaml made.yaml`, 0)
	for name, c := range map[string]struct {
		inputs map[string]string
		status int
		says   string
	}{
		"verdicts":               {map[string]string{"judges": "a"}, 2, "are committed"},
		"verdicts behind a link": {map[string]string{"judges": "a", "paths": "link/a.json"}, 2, "are committed"},
		"configuration":          {map[string]string{"paths": "made", "config": "gavel.yaml"}, 1, "poor"},
		"by its absolute path":   {map[string]string{"paths": "made", "config": r.dir + "/gavel.yaml"}, 1, "poor"},
		"params":                 {map[string]string{"paths": "made", "judges": "a", "policy": "vote", "params": "@params.json"}, 1, "poor"},
		"new configuration":      {map[string]string{"paths": "made", "config": "new.yaml"}, 2, "Merge that file first"},
		"files that a job made":  {map[string]string{"paths": "empty", "config": "made.yaml"}, 0, "poor"},
	} {
		if out, status := r.action(base, c.inputs); status != c.status || !strings.Contains(strings.ToLower(out), strings.ToLower(c.says)) {
			t.Errorf("%s: got exit status %d, want %d and %q:\n%s", name, status, c.status, c.says, out)
		}
	}
}

func TestCICommentCommand(t *testing.T) {
	host := commenttest.Start(t)
	r := newRunner(t, map[string]string{
		"CI_API_V4_URL": host.URL + "/api/v4", "CI_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7", "GITLAB_TOKEN": commenttest.UserToken,
	})
	r.run("echo Retry webhooks > gavel.md", 0)
	r.run(`gavel decide --ci `+strconv.Quote(absolute(t, "../../examples/vote")), 3)
	r.onlyComment(host, "of 2 reviews pass")
	r.run("gavel comment gavel.md", 0)
	r.onlyComment(host, "Retry webhooks")
	r.has(r.run("gavel comment - < /dev/null", 2), "no text")
	r.has(r.run("GITLAB_TOKEN=old gavel comment gavel.md", 2), "401")
}

func TestCIReviewOnTheLines(t *testing.T) {
	const patch = "@@ -0,0 +1 @@\n+log(token)\n"
	host := commenttest.Start(t)
	host.Push("c1", commenttest.File{Path: "app.py", Patch: patch})
	r := newRunner(t, map[string]string{
		"CI_API_V4_URL": host.URL + "/api/v4", "CI_PROJECT_ID": "42", "CI_MERGE_REQUEST_IID": "7", "GITLAB_TOKEN": commenttest.UserToken, "PATCH": patch,
	})
	r.run(`echo '{"findings": [{"title": "The token is logged", "severity": "low", "path": "app.py", "line": 1, "replacement": "log(user)"}]}' > a.json
		printf -- '--- /dev/null\n+++ b/app.py\n%s' "$PATCH" > change.diff
		echo "agents: [{name: a, roles: judge, command: [cat, '$PWD/a.json']}]" > gavel.yaml`, 0)
	const decide = "gavel decide --policy code_review a.json "

	host.Fail(commenttest.Fault{Method: "POST", Path: "/draft_notes", Status: 400})
	r.has(r.run(decide+"--ci", 0), "comment created", "warning: cannot write the comments on lines")
	r.run(decide+"--ci --line-comments 0", 0)
	r.has(r.run(decide+"--format json | gavel comment -", 0), "1 new")
	r.has(r.run("gavel run --ci --config gavel.yaml --judges a --diff change.diff --fail-on low --sarif gavel.sarif", 1), "0 new, 0 fixed")
	r.run("grep -q 'The token is logged' gavel.sarif", 0)
	r.onlyComment(host, "The token is logged")
	if lines := host.LineComments(); len(lines) != 1 || !strings.Contains(lines[0].Body, "log(user)") {
		t.Errorf("the lines have %+v", lines)
	}

	// The finding's absence from a scan that broke off is no sign of a fix.
	host.Push("c2")
	r.run(`mkdir later; echo '{"verdict": "approve", "partial": true}' > later/a.json`, 0)
	r.has(r.run("gavel decide --ci --policy code_review later/a.json", 3), "0 fixed")
	r.run(`echo '{"verdict": "approve"}' > later/a.json`, 0)
	r.has(r.run("gavel decide --ci --policy code_review later/a.json", 0), "1 fixed")

	r.has(r.run(decide+"--format json | head -c 300 | gavel comment -", 2), "not a whole decision")
	r.has(r.run(decide+"--ci --line-comments 101", 2), "from 0 to 100")
	r.run("gavel run --ci --config missing.yaml --diff change.diff", 2)
	r.onlyComment(host, "Not decided")
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
