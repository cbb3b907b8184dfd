//go:build unix

package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gavel/gavel/internal/broker/natstest"
	"github.com/gavel/gavel/internal/publish/publishtest"
	"github.com/gavel/gavel/internal/publish/slack/slacktest"
)

func TestTeamServiceHowTo(t *testing.T) {
	t.Parallel()
	database, _ := publishtest.Postgres(t)
	// The page also gives the URL to psql, which takes the test's schema only as an option.
	database.RawQuery = strings.Replace(database.RawQuery, "search_path=", "options=-csearch_path%3D", 1)
	chat := slacktest.New(t, 0)
	follow(t, howTo(t, "team-service"), "SLACK_WEBHOOK_URL="+chat.WebhookURL, "DATABASE_URL="+database.String(), "GAVEL_TEAM_TOKEN=made-up-for-this-test")
	posted := chat.Messages()
	if len(posted) != 2 || !strings.Contains(posted[1].String(), "https://gavel.example.com/#/reviews/pull-requests/api-412|") {
		t.Errorf("Slack got %v; want the test message, and the decision with its link", posted)
	}
}

func TestAuditHowTo(t *testing.T) {
	t.Parallel()
	if output := follow(t, howTo(t, "audit")); !strings.Contains(output, "Reset tokens never expire") {
		t.Errorf("the auditor is not told why:\n%s", output)
	}
}

func TestPythonNodeHowTo(t *testing.T) {
	t.Parallel()
	followWithClients(t, "python-node")
}

func TestSecondTeamHowTo(t *testing.T) {
	t.Parallel()
	followWithClients(t, "second-team")
}

// followWithClients runs the example programs where they are, with the packages that CI has installed.
func followWithClients(t *testing.T, name string) {
	clients, err := filepath.Abs("../../examples/clients")
	must(t, err)
	if err := exec.Command("bash", "-c", `python3 --version && node --version && test -d "$0/node/node_modules"`, clients).Run(); err != nil && os.Getenv("CI") != "true" {
		t.Skip("it needs python3, node and `npm ci --prefix examples/clients/node`")
	}
	follow(t, strings.NewReplacer("npm ci", "true", "examples/clients", `"$CLIENTS"`).Replace(howTo(t, name)), "CLIENTS="+clients)
}

// The tutorial runs as it is printed, but for free ports and a shorter wait. Its PATH has
// only the programs that it names, so that `gavel init` cannot find a real coding agent.
func TestTheTutorial(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/tutorial.md")
	must(t, err)
	text := strings.ReplaceAll(string(page), "--timeout 20s", "--timeout 10s")
	bin := t.TempDir()
	for _, name := range []string{binary, "cat", "mkdir", "mkfifo", "sed", "seq", "sleep", "git", "ruff"} {
		path, err := exec.LookPath(name)
		if err != nil && (name == "git" || name == "ruff") && os.Getenv("CI") != "true" {
			t.Logf("step 1 is left out, because it needs %s", name)
			text = regexp.MustCompile(`(?s)## 1\..*## 2\.`).ReplaceAllString(text, "")
			continue
		}
		must(t, err)
		must(t, os.Symlink(path, filepath.Join(bin, filepath.Base(name))))
	}
	follow(t, text, "PATH="+bin)
}

func TestTheReadmesFirstExample(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	commands := blocks(string(readme), "sh")[0]
	printed := blocks(string(readme), "text")[0]
	follow(t, "```sh\nset +e\n"+commands+"test $? = 1\n```\n```text\n"+printed+"```\n")
}

// The session runs as it is printed, but for a free port and a shorter wait.
func TestTheReadmesSession(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	script := "set +e; export NATS_URL=127.0.0.1:4222\n"
	var printed strings.Builder
	for line := range strings.Lines(blocks(string(readme), "console")[0]) {
		if command, typed := strings.CutPrefix(line, "$ "); typed || strings.HasPrefix(line, "    ") {
			script += command
		} else if line != "…\n" {
			printed.WriteString("```text\n" + line + "```\n")
		}
	}
	serve := "gavel serve --listen 127.0.0.1:4222 --http 127.0.0.1:8080 2>gavel.log &\nuntil curl -sf 127.0.0.1:8080/readyz; do sleep 0.1; done"
	script = strings.NewReplacer("gavel serve &", serve, "--timeout 30s", "--timeout 8s", "gavel wait", "gavel wait --format text").Replace(script)
	follow(t, "```sh\n"+script+"```\n"+printed.String())
}

func howTo(t *testing.T, name string) string {
	page, err := os.ReadFile("../../docs/howto/" + name + ".md")
	must(t, err)
	return string(page)
}

// follow runs a page's sh blocks as one script, on free ports. They must print its text blocks, however those are wrapped.
func follow(t *testing.T, page string, env ...string) string {
	t.Helper()
	script := strings.NewReplacer("127.0.0.1:4222", natstest.FreeAddress(t).String(), "127.0.0.1:8080", natstest.FreeAddress(t).String()).Replace(strings.Join(blocks(page, "sh"), ""))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-e", "-c", "trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n"+script)
	shell.Dir, shell.SysProcAttr = t.TempDir(), &syscall.SysProcAttr{Setpgid: true}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	shell.Env = append([]string{"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "HOME=" + shell.Dir}, env...)
	output, err := shell.CombinedOutput()
	if err != nil {
		log, _ := os.ReadFile(filepath.Join(shell.Dir, "gavel.log"))
		t.Fatalf("%v\n%s\n%s", err, output, log)
	}
	unwrapped := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, want := range blocks(page, "text") {
		if !strings.Contains(unwrapped(string(output)), unwrapped(want)) {
			t.Errorf("the commands did not print\n%s\nbut\n%s", want, output)
		}
	}
	return string(output)
}

// blocks returns a page's code blocks in one language.
func blocks(page, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}
