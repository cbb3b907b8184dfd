//go:build unix

package triagerun

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/config"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/workflow/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// project is a working directory with a manifest of the items S1, S2 and so on, and vote files that give each so many yes votes.
type project struct{ *testing.T }

var lenses = []string{"correctness", "consistency", "feasibility"}

func newProject(t *testing.T, yes ...int) project {
	t.Chdir(t.TempDir())
	p, items := project{t}, []string{}
	for i := range yes {
		items = append(items, fmt.Sprintf(`{"id": "S%d", "title": "Title %[1]d"}`, i+1))
	}
	p.write("manifest.json", `{"review_id": "m", "suggestions": [`+strings.Join(items, ",")+`]}`)
	for seat, judge := range lenses {
		var votes []string
		for i := range yes {
			votes = append(votes, fmt.Sprintf(`"S%d": {"vote": "%t", "reasoning": "So says %s."}`, i+1, seat < yes[i], judge))
		}
		p.write("votes/"+judge+".json", "{"+strings.Join(votes, ",")+"}")
	}
	return p
}

func (p project) write(name, text string) {
	must(0, os.MkdirAll(filepath.Dir(name), 0o700))
	must(0, os.WriteFile(name, []byte(text), 0o600))
}

func (p project) read(name string) string {
	data, _ := os.ReadFile(name)
	return string(data)
}

func (p project) replace(old, with string) {
	p.write("manifest.json", strings.Replace(p.read("manifest.json"), old, with, 1))
}

// options gives each role an agent that notes its task in the file calls, and then runs a script.
func (p project) options(scripts map[string]string) Options {
	var agents []config.Agent
	for role, text := range scripts {
		agents = append(agents, config.Agent{Name: role, Roles: []string{role}, Command: []string{"sh", "-c", `printf '%s ' $GAVEL_ROLE:$GAVEL_ITEM >> calls; ` + text}})
	}
	return Options{
		Options: run.Options{Engine: aggregate.New(builtin.Policies()...), Roster: must(agent.NewRoster(agents)), Watch: func(agent.Progress) {}, Pipeline: "p", Dir: "data"},
		Backlog: "BACKLOG.md", By: "me", Say: p.Logf,
	}
}

func choosing(choice string) string { return `echo '{"choice": "` + choice + `"}'` }

func typing(o Options, keys string, screen io.Writer) Options {
	o.Terminal = &inbox.Terminal{In: strings.NewReader(keys), Out: screen}
	return o
}

func (p project) try(o Options, votes ...string) (*Result, error) {
	return o.Run(p.Context(), must(run.Imported(importer.Options{}, append([]string{"manifest.json"}, votes...))))
}

// expect runs, and checks the manifest's statuses and the agents' calls in that run.
func (p project) expect(o Options, statuses, calls string, votes ...string) *Result {
	p.Helper()
	p.write("calls", "")
	result, err := p.try(o, votes...)
	if err != nil {
		p.Fatal(err)
	}
	var got []string
	for _, item := range must(files{manifest: "manifest.json"}.read()) {
		got = append(got, item.Status)
	}
	if strings.Join(got, " ") != statuses || strings.TrimSpace(p.read("calls")) != calls {
		p.Fatalf("got %v after the calls %q; want %s after %q", got, p.read("calls"), statuses, calls)
	}
	return result
}

func TestItemsThatNobodyCanAnswerForHoldUpNoOthers(t *testing.T) {
	p := newProject(t, 2, 3, 1, 0, 2)
	result := p.expect(p.options(nil), "pending pending pending skipped pending", "", "votes")
	if advice := strings.Join(result.Advice, "\n"); !strings.Contains(advice, "implementer: S2.") || !strings.Contains(advice, "owner: S1, S5.") || !strings.Contains(advice, "user: S3.") {
		t.Error(advice)
	}
	// An owner that crashes has not ruled, and one that accepts is not asked again.
	p.expect(p.options(map[string]string{"owner": "[ $GAVEL_ITEM = S5 ] && " + choosing("implement")}), "pending pending pending skipped pending", "owner:S1 owner:S5")
	p.expect(p.options(map[string]string{"implementer": choosing("implemented")}), "pending implemented pending skipped implemented", "implementer:S2 implementer:S5")
	if backlog := p.read("BACKLOG.md"); backlog != "" {
		t.Errorf("nothing was deferred, and the backlog has %s", backlog)
	}
}

func TestTheUserIsAskedFourAtATime(t *testing.T) {
	p, screen := newProject(t, 1, 1, 1, 1, 1, 1, 2), new(strings.Builder)
	o := p.options(map[string]string{"implementer": choosing("implemented")})
	p.expect(typing(o, "a\n\nmaybe\nSKIP: too risky\nl\nd\na\nq\n", screen), "implemented skipped pending deferred implemented pending pending", "implementer:S1 implementer:S5", "votes")
	for want, times := range map[string]int{"4 questions": 1, "[2/2] S6: Title 6": 1, "feasibility (NO): So says feasibility.": 6, "Type a word": 2, "S7": 0} {
		if strings.Count(screen.String(), want) != times {
			t.Errorf("want %q %d times in\n%s", want, times, screen)
		}
	}
	if !strings.Contains(p.read("manifest.json"), `"too risky"`) {
		t.Error(p.read("manifest.json"))
	}
	p.expect(typing(o, "s\n", screen), "implemented skipped skipped deferred implemented pending pending", "")
}

func TestADryRunChangesNothingAndItsVotesAreKept(t *testing.T) {
	p := newProject(t, 0, 3)
	o := p.options(map[string]string{"judge": "cat votes/$GAVEL_JUDGE.json", "implementer": choosing("implemented")})
	before, dry := p.read("manifest.json"), o
	dry.DryRun = true
	if result := p.expect(dry, "pending pending", "judge: judge: judge:"); result.Summary != nil || p.read("manifest.json") != before {
		t.Error("the dry run did something")
	}
	p.expect(o, "skipped implemented", "implementer:S2")
}

func TestEditsBetweenRuns(t *testing.T) {
	p := newProject(t, 1, 1, 1)
	o := p.options(map[string]string{"judge": `echo "{\"$GAVEL_ITEM\": \"no\"}"`})
	p.expect(typing(o, "d\n", io.Discard), "deferred pending pending", "", "votes")
	// Only the item that was reworded is voted on again.
	p.replace("Title 2", "Another title")
	p.expect(o, "deferred skipped pending", "judge:S2 judge:S2 judge:S2")
	// An item that is made pending again is asked again, and is in the backlog once.
	p.replace(`"deferred"`, `"open"`)
	p.expect(o, "pending skipped pending", "")
	p.expect(typing(o, "d\n", io.Discard), "deferred skipped pending", "")
	if backlog := p.read("BACKLOG.md"); strings.Count(backlog, "Title 1") != 1 {
		t.Error(backlog)
	}
	o.Fresh = true
	p.expect(o, "deferred skipped skipped", "judge:S3 judge:S3 judge:S3")
}

func TestAnAnswerThatCouldNotBeWrittenIsNotLost(t *testing.T) {
	p := newProject(t, 2)
	o := p.options(map[string]string{"owner": "mv manifest.json away; " + choosing("defer")})
	if _, err := p.try(o, "votes"); !errors.Is(err, os.ErrNotExist) {
		t.Fatalf("got %v", err)
	}
	must(0, os.Rename("away", "manifest.json"))
	p.expect(o, "deferred", "")
}

func TestMissingVotes(t *testing.T) {
	p := newProject(t, 3, 3, 0)
	o := p.options(map[string]string{"owner": choosing("reject"), "user": choosing("defer"), "implementer": choosing("implemented")})
	if _, err := p.try(o); !errors.Is(err, run.ErrNoJudge) {
		t.Errorf("with no votes: %v", err)
	}
	if result := p.expect(o, "pending pending pending", "", "votes/correctness.json"); result.Decision.Outcome != events.OutcomeNoDecision {
		t.Errorf("one judge gave %s", result.Decision.Outcome)
	}
	p.write("votes/feasibility.json", `{"S1": "yes", "S9": "yes"}`)
	if _, err := p.try(o, "votes"); err == nil || !strings.Contains(err.Error(), "feasibility.json") || !strings.Contains(err.Error(), "S9") {
		t.Errorf("with a vote on no item: %v", err)
	}
	p.write("votes/feasibility.json", `{"S1": "yes"}`)
	p.expect(o, "implemented rejected deferred", "implementer:S1 owner:S2 user:S3", "votes")
}

func TestAnswersGivenAheadAreCheckedFirst(t *testing.T) {
	p := newProject(t, 3, 2)
	o := p.options(map[string]string{"implementer": choosing("implemented")})
	o.People = inbox.People{{Name: "po"}}
	for flag, want := range map[string]string{"S2=apply": "one of implement, defer, reject", "S9=skip": "not in manifest.json", "S2=reject": "may not answer"} {
		o.Answers = must(inbox.ReadAnswers([]string{flag}))
		if _, err := p.try(o, "votes"); err == nil || !strings.Contains(err.Error(), want) || p.read("calls") != "" {
			t.Errorf("%s gave %v after the calls %q", flag, err, p.read("calls"))
		}
	}
}

func TestFilesKeepTheirEncoding(t *testing.T) {
	p, utf16 := newProject(t, 2), unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	const mine = "# Später\r\n\r\nMy notes"
	p.write("BACKLOG.md", must(utf16.NewEncoder().String(mine)))
	p.write("manifest.json", must(utf16.NewEncoder().String(p.read("manifest.json"))))
	p.expect(p.options(map[string]string{"owner": choosing("defer")}), "deferred", "owner:S1", "votes")
	if got := must(utf16.NewDecoder().String(p.read("BACKLOG.md"))); !strings.HasPrefix(got, mine+"\r\n\r\n- **S1**: Title 1") {
		t.Errorf("got %q", got)
	}
}

func TestNoBranchIsOfferedWithoutACommit(t *testing.T) {
	p, nothing := newProject(t, 3, 0), []string{"true"}
	p.replace(`"title"`, `"status": "implemented", "title"`)
	o := p.options(nil)
	o.Roster = must(agent.NewRoster([]config.Agent{{Name: "coder", TestFirst: &config.TestFirst{Test: nothing, WriteTest: nothing, Change: nothing}}}))
	if result := p.expect(o, "implemented skipped", "", "votes"); len(result.Advice) > 0 {
		t.Error(result.Advice)
	}
}
