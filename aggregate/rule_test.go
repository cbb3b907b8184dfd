package aggregate_test

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// pipelineLog appends entries for the pipeline "p", at a time that the test moves.
type pipelineLog struct {
	*driver
	t   *testing.T
	now time.Time
}

func newPipelineLog(t *testing.T, rulebook aggregate.Entry) *pipelineLog {
	l := &pipelineLog{driver: newDriver(), t: t, now: epoch}
	l.add(rulebook)
	return l
}

func (l *pipelineLog) add(entry aggregate.Entry) events.Receipt {
	entry.Sequence = l.position + 1
	entry.Time = l.now
	return l.apply(entry).Receipt
}

func (l *pipelineLog) try(sender, kind, review, data string) events.Receipt {
	return l.add(eventEntry(sender, kind, strconv.FormatUint(l.position, 10), review, data))
}

func (l *pipelineLog) send(sender, kind, review, data string) {
	l.t.Helper()
	if refusal := l.try(sender, kind, review, data).Refusal; refusal != nil {
		l.t.Fatalf("%s for %s: %v", kind, review, refusal)
	}
}

func (l *pipelineLog) approve(review string, judges ...string) {
	l.t.Helper()
	for _, judge := range judges {
		l.send(judge, "verdict", review, `{"verdict": "approve"}`)
	}
}

func (l *pipelineLog) expire(review string) {
	l.now = l.now.Add(time.Hour)
	l.add(tickEntry(aggregate.Tick{Key: aggregate.Key{Review: review}}))
}

// status is read from the review's record, so it also shows that a restore agrees with what was decided.
func (l *pipelineLog) status(review string) *aggregate.Status {
	l.t.Helper()
	key := aggregate.Key{Pipeline: "p", Review: review}
	status := must(engine.Ledger().RestoreRecord(key, l.inputs(l.records[key], l.position))).Status()
	if live := l.ledger.Review(key); live != nil && live.Summary() != status.Summary {
		l.t.Fatalf("live: %+v\nrestored: %+v", live.Summary(), status.Summary)
	}
	return status
}

func ruled(t *testing.T, settings, rule string) *pipelineLog {
	return newPipelineLog(t, rulebookEntry(`{"settings": {`+settings+`, "rule": `+strconv.Quote(rule)+`}}`))
}

const (
	threeJudges = `"policy": "panel", "judges": ["Security", "tests", "style"]`
	noCritical  = `!findings.exists(f, f.severity == "critical")`
	leak        = `{"verdict": "approve", "findings": [{"title": "The token leaks into the log", "severity": "critical"}]}`
)

func TestRuleOnlyTightens(t *testing.T) {
	for _, c := range []struct {
		rule, security, others, outcome string
		gate                            events.Gate
		says                            string
	}{
		{noCritical + ` && "security" in approved`, "approve", "approve", "approved", events.GatePass, ""},
		{noCritical + ` && "security" in approved`, "abstain", "approve", events.OutcomeRuleFailed, events.GateFail, `it needs "security" in approved.`},
		{`true`, "reject", "reject", "rejected", events.GateFail, ""},
		{`context.env == "test"`, "approve", "approve", events.OutcomeNoDecision, events.GateNone, "no such key: env"},
		{`context.env == "test"`, "reject", "reject", "rejected", events.GateFail, "no such key: env"},
	} {
		l := ruled(t, threeJudges, c.rule)
		l.send("security", "verdict", "r", `{"verdict": "`+c.security+`"}`)
		l.send("tests", "verdict", "r", `{"verdict": "`+c.others+`"}`)
		l.send("style", "verdict", "r", `{"verdict": "`+c.others+`"}`)
		d := l.status("r").Decision
		if d.Outcome != c.outcome || d.Gate != c.gate || !strings.Contains(d.Reason, c.says) || d.Rule.Holds != (c.says == "") || d.Settings.Rule != c.rule {
			t.Errorf("%+v: got %s, %s, %q, %+v", c, d.Outcome, d.Gate, d.Reason, d.Rule)
		}
	}
}

func TestSenderCannotWeakenRule(t *testing.T) {
	for opened, refusal := range map[string]string{
		`{"rule": ""}`: "", `{"rule": null}`: "", `{"rule": "true"}`: "", `{"rule": "false || true // why"}`: "", `{"batch": "b", "rule": "true"}`: "",
		`{"rule": "true) || (true"}`: "Syntax error",
		`{"policy": "vote"}`:         "has a rule for the panel policy",
	} {
		l := ruled(t, threeJudges, `missing > 0 // never, in this test`)
		l.send("pipeline", "batch.opened", "b", `{"rule": "1 < 2"}`)
		receipt := l.try("pipeline", "opened", "r", opened)
		if refusal != "" {
			if receipt.Refusal == nil || !strings.Contains(receipt.Refusal.Message, refusal) {
				t.Errorf("%s: got %v", opened, receipt.Refusal)
			}
			continue
		}
		l.approve("r", "security", "tests", "style")
		if d := l.status("r").Decision; d.Gate != events.GateFail || !slices.Equal(d.Rule.Unmet, []string{"missing > 0"}) {
			t.Errorf("%s: got %s, %+v", opened, d.Gate, d.Rule)
		}
	}
}

func TestRuleSeesAPathHoweverItIsWritten(t *testing.T) {
	for _, path := range []string{"auth/a.go", "./auth/a.go", `auth\a.go`, " web/../auth//a.go"} {
		l := ruled(t, `"policy": "vote", "size": 2`, `!findings.exists(f, f.path.startsWith("auth/"))`)
		// The same words about another file must not hide it.
		l.send("a", "verdict", "r", `{"verdict": "approve", "findings": [{"title": "The token leaks into the log", "path": "web/a.go"}]}`)
		l.send("b", "verdict", "r", `{"verdict": "approve", "findings": [{"title": "The token leaks into the log", "path": `+strconv.Quote(path)+`}]}`)
		if got := l.status("r").Outcome; got != events.OutcomeRuleFailed {
			t.Errorf("%q: got %s", path, got)
		}
	}
}

func TestRuleSeesWhoApprovedAsTheParamsSay(t *testing.T) {
	for _, c := range []struct{ params, approves, objects string }{
		{`{"method": "mean", "threshold": 5}`, `{"score": 9}`, `{"verdict": "approve", "score": 4}`},
		{`{"pass": ["cat"], "weights": {"a": 2}}`, `{"verdict": "cat"}`, `{"verdict": "approve"}`},
	} {
		l := ruled(t, `"policy": "vote", "size": 2, "params": `+c.params, `approved == ["a"]`)
		l.send("a", "verdict", "r", c.approves)
		l.send("b", "verdict", "r", c.objects)
		if d := l.status("r").Decision; d.Gate != events.GatePass {
			t.Errorf("%s: %s", c.params, d.Reason)
		}
	}
}

func TestRuleWaitsForEverySeat(t *testing.T) {
	l := ruled(t, `"policy": "vote", "size": 3, "close": "certain"`, noCritical)
	l.approve("r", "a", "b")
	l.send("c", "verdict", "r", leak)
	if got := l.status("r").Outcome; got != events.OutcomeRuleFailed {
		t.Errorf("got %s", got)
	}
}

func TestRuleOverAttempts(t *testing.T) {
	l := ruled(t, `"policy": "vote", "size": 1`, noCritical)
	l.send("pipeline", "opened", "first", `{"revision": "1"}`)
	l.send("a", "verdict", "first", leak)
	l.send("authority.kim", "override", "first", `{"gate": "pass", "reason": "hotfix"}`)
	if s := l.status("first"); s.Gate != events.GateFail || s.StandingGate() != events.GatePass {
		t.Errorf("overridden: %+v", s.Summary)
	}
	l.send("pipeline", "opened", "second", `{"revision": "1", "supersedes": "first"}`)
	if got := l.status("second").StandingGate(); got != events.GateFail {
		t.Errorf("with the inherited vote: %s", got)
	}
	l.send("authority.kim", "dismissal", "second", `{"finding": "The token leaks into the log", "reason": "it is a test token"}`)
	l.send("pipeline", "opened", "third", `{"revision": "1", "supersedes": "second"}`)
	if got := l.status("third").StandingGate(); got != events.GatePass {
		t.Errorf("after the dismissal: %s", got)
	}
}

func TestFollowUpsCannotUndoRule(t *testing.T) {
	for rule, want := range map[string]events.Gate{"true": events.GatePass, "false": events.GateFail, "context.absent": events.GateFail} {
		l := ruled(t, `"policy": "triage", "size": 3`, rule)
		l.send("pipeline", "opened", "r", `{"items": [{"id": "1", "title": "A typo", "tag": "block"}]}`)
		for _, judge := range []string{"a", "b", "c"} {
			l.send(judge, "verdict", "r", `{"items": {"1": "yes"}}`)
		}
		request := l.status("r").Request
		l.send(string(request.Role), "answer", "r", `{"request": "`+request.Request+`", "items": {"1": "implemented"}}`)
		if s := l.status("r"); s.Gate != events.GateFail || s.Phase != aggregate.Finished || s.StandingGate() != want || s.FollowUps.Gate != want {
			t.Errorf("%s: got %+v", rule, s.Summary)
		}
	}
}

func TestRuleAndLimitsNeedRulesTwo(t *testing.T) {
	released := aggregate.Rulebook{Versions: map[string]int{"panel": 1}}
	for pipeline, want := range map[string]int{`{"locked": true}`: 1, `{"settings": {"rule": "false"}}`: 2, `{"limits": {"open_reviews": 1}}`: 2} {
		var p aggregate.Pipeline
		must(0, json.Unmarshal([]byte(pipeline), &p))
		entry := releasedRulebookEntry("{}")
		entry.Body = must(json.Marshal(engine.Rulebook(map[string]aggregate.Pipeline{"p": p}).Within(released)))
		if got := newPipelineLog(t, entry).ledger.Rulebook().RulesVersion(); got != want {
			t.Errorf("%s: rules %d", pipeline, got)
		}
	}
	// The first release read no rule, so its logs must replay without one.
	l := newPipelineLog(t, releasedRulebookEntry(`{"settings": {"size": 1, "rule": "false"}}`))
	receipt := l.try("pipeline", "opened", "r", `{"rule": "false"}`)
	l.approve("r", "a")
	if gate := l.status("r").Gate; receipt.HasRule || gate != events.GatePass {
		t.Errorf("got %+v and %s", receipt, gate)
	}
}
