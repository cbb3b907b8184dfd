package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// markup would make an element if it were ever parsed. A name adds what could break a route, and a text what could break the layout.
const markup = `"'><img src=x onerror=pwned=1><script>pwned=1</script>`

func name(what string) string { return what + markup + "/?#%zz&\u202e" }

func text(what string) string { return what + markup + "\u202e\x1b[31m " + strings.Repeat("W", 150) }

func (b tab) fillWithHostileText() {
	t, ctx, c := b.t, b.t.Context(), b.Client
	judges := []string{name("one"), name("two"), "__proto__"}
	about := fmt.Appendf(nil, `{%s: %s, "link": "javascript:pwned=1", "constructor": {"a": [%[2]s]}, "__proto__": 1}`, quote(text("key")), quote(text("context")))
	finding := events.Finding{Title: text("finding"), Detail: text("detail"), Category: text("category"), Path: text("path"), Line: 3, Suggestion: text("fix")}
	must(t, c.OpenBatch(ctx, "p", name("batch"), events.BatchOpened{Title: text("night"), Settings: events.Settings{Judges: judges}}))
	must(t, c.Open(ctx, "p", name("first"), events.Opened{Title: text("title"), Context: about, Revision: name("revision"), Batch: name("batch")}))
	if c.Submit(ctx, "p", name("first"), events.Verdict{Judge: name("stranger"), Verdict: "reject"}) == nil {
		t.Fatal("a judge without a seat was accepted")
	}
	for _, judge := range judges {
		must(t, c.Submit(ctx, "p", name("first"), events.Verdict{
			Judge: judge, Verdict: "reject", Reasoning: text("reasoning"), Model: text("model"), PromptVersion: text("prompt"),
			Findings: []events.Finding{finding}, Suggestions: []events.Finding{{Title: text("suggestion")}}, Strengths: []events.Finding{{Title: text("strength")}},
		}))
	}
	must(t, c.Label(ctx, "p", name("first"), "reject"))
	must(t, c.Override(ctx, "p", name("first"), events.Override{Gate: events.GatePass, By: name("boss"), Reason: text("override")}))
	must(t, c.Dismiss(ctx, "p", name("first"), events.Dismissal{Finding: events.Point{Title: text("another")}, By: name("boss"), Reason: text("dismissal")}))
	must(t, c.Open(ctx, "p", "..", events.Opened{Supersedes: name("first"), Settings: events.Settings{Judges: judges}}))

	items := []events.Item{{ID: name("item"), Fields: fmt.Appendf(nil, `{"title": %s, "description": %[1]s, "files": [%[1]s]}`, quote(text("idea")))}, {ID: "__proto__", Fields: []byte(`{"title": {"a": 1}}`)}}
	must(t, c.Open(ctx, "p", name("triage"), events.Opened{Title: text("chores"), Items: items, Settings: events.Settings{Policy: "triage", Judges: judges}}))
	must(t, c.Open(ctx, "p", name("vote"), events.Opened{Settings: events.Settings{Policy: "vote", Judges: judges}}))
	for i, judge := range judges {
		vote := events.ItemVerdict{Verdict: []string{"yes", "no", "no"}[i], Reasoning: text("vote")}
		must(t, c.Submit(ctx, "p", name("triage"), events.Verdict{Judge: judge, Items: map[string]events.ItemVerdict{name("item"): vote, "__proto__": vote}}))
		must(t, c.Submit(ctx, "p", name("vote"), events.Verdict{Judge: judge, Verdict: name("word")}))
	}
	must(t, c.Label(ctx, "p", name("vote"), name("word")))

	must(t, c.Open(ctx, "p", name("committee"), events.Opened{Context: fmt.Appendf(nil, `{"aims": %s}`, quote(text("aims"))), Settings: events.Settings{Policy: "synthesis", Judges: judges[:1]}}))
	must(t, c.Submit(ctx, "p", name("committee"), events.Verdict{Judge: judges[0], Verdict: "block", Reasoning: text("reasoning"), Score: new(3.0), Findings: []events.Finding{finding}}))
	const solution = `{"package": {"test_coverage": {"line_coverage_percent": 88}, "tdd_workflow": {"tests_written_first": true, "red_green_refactor_cycles": 8}, "simplicity_score": 84}}`
	candidates := []events.Item{{ID: name("winner"), Fields: []byte(solution)}, {ID: name("loser"), Fields: fmt.Appendf(nil, `{"validation": "blocked", "blockers": [%s]}`, quote(text("blocker")))}}
	must(t, c.Open(ctx, "p", name("contest"), events.Opened{Items: candidates, Settings: events.Settings{Policy: "arbitration", Judges: judges[:1]}}))
	must(t, c.Submit(ctx, "p", name("contest"), events.Verdict{Judge: judges[0], Items: map[string]events.ItemVerdict{name("winner"): {
		Scores: map[string]float64{"syntax_structure": 18, "test_quality": 13, "functional_correctness": 20, "code_quality": 13}, Notes: map[string]string{"code_quality": text("note")},
	}}}))
	must(t, c.Open(ctx, "p", name("withdrawn"), events.Opened{Settings: events.Settings{Judges: judges}}))
	must(t, c.Submit(ctx, "p", name("withdrawn"), events.Verdict{Judge: judges[0], Verdict: events.VerdictFailed, Reasoning: text("failure")}))
	must(t, c.Cancel(ctx, "p", name("withdrawn"), text("cancellation")))

	rule := "context.env != " + quote(text("rule"))
	stages := fmt.Appendf(nil, `{"stages": [{"judges": [%s], "agreement": 1}, {"person": true, "choices": [%s, "no"]}]}`, quote(name("one")), quote(name("choice")))
	staged := aggregate.Pipeline{Settings: events.Settings{Policy: "vote", Judges: judges[:1], Params: stages, Rule: rule}}
	_, err := b.admin(name("boss")).SetSettings(ctx, "staged", staged, 0)
	must(t, err)
	must(t, c.Open(ctx, "staged", name("seat"), events.Opened{Context: about}))
	must(t, c.Submit(ctx, "staged", name("seat"), events.Verdict{Judge: judges[0], Verdict: events.VerdictFailed, Usage: &events.Usage{InputTokens: 1e15, CostUSD: new(1e15)}}))
}

func hostileTextStaysText(t *testing.T, browser screen) {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, text("receiver"), map[string]int{"/parks": http.StatusBadRequest, "/down": http.StatusBadGateway}[r.URL.Path])
	}))
	defer receiver.Close()
	b := openTab(t, browser, fmt.Sprintf("publishers: [{name: parks, webhook: {url: '%s/parks'}}, {name: down, webhook: {url: '%[1]s/down'}}]", receiver.URL))
	b.fillWithHostileText()
	for i, page := range []struct {
		route []string
		query string
		shows string
	}{
		{[]string{"reviews"}, "", "title chores"},
		{[]string{"reviews", "p", name("first")}, "", "first title one finding detail path fix suggestion boss override dismissal revision stranger"},
		{[]string{"reviews", "p", name("first")}, "?tab=report", "reasoning strength"},
		{[]string{"reviews", "p", name("first")}, "?tab=verdicts", "reasoning model prompt"},
		{[]string{"reviews", "p", name("first")}, "?tab=material", "Key context"},
		{[]string{"reviews", "p", ".."}, "", "first one two another"},
		{[]string{"reviews", "p", name("triage")}, "", "item idea vote"},
		{[]string{"reviews", "p", name("vote")}, "", "word"},
		{[]string{"reviews", "p", name("committee")}, "?tab=report", "one reasoning finding path fix"},
		{[]string{"reviews", "p", name("contest")}, "?tab=report", "winner loser blocker note"},
		{[]string{"reviews", "p", name("withdrawn")}, "?tab=verdicts", "failure cancellation"},
		{[]string{"reviews", "p", name("none")}, "", ""},
		{[]string{"reviews", "p"}, "?" + url.Values{"search": {name("search")}, "batch": {name("batch")}}.Encode(), "batch"},
		{[]string{"inbox"}, "", "chores item idea vote"},
		{[]string{"batches"}, "", "night batch"},
		{[]string{"batches", "p", name("batch")}, "", "night one"},
		{[]string{"judges", "p"}, "", "one two"},
		{[]string{"refusals"}, "", "stranger first"},
		{[]string{"reviews", "staged", name("seat")}, "", "one Choice Key context"},
		{[]string{"settings"}, "", "one boss"},
		{[]string{"settings", "staged"}, "", "one boss"},
		{[]string{"batches", "p", name("batch")}, "?" + url.Values{"baseline": {name("baseline")}}.Encode(), "night"},
		{[]string{"publishers"}, "", "first"},
	} {
		b.visit(page.query, page.route...)
		b.showsAsText(i, page.shows)
	}
	b.sees("Failing", "parked")

	b.visit("", "inbox", "p")
	b.eval("document.querySelectorAll('[value=skip]').forEach((choice) => choice.click())")
	b.eval("document.querySelector('[name^=reasoning]').value = " + quote(text("why")))
	b.focus("[name=by]")
	b.eval("document.activeElement.value = " + quote(name("me")))
	b.keys("\r")
	b.sees("2 of 2 answers counted", "Nothing is waiting")
	b.visit("?tab=follow-ups", "reviews", "p", name("triage"))
	b.showsAsText(99, "item me why")
}

// showsAsText checks that the page has each of the named texts, and that none has done any harm.
func (b tab) showsAsText(page int, fields string) {
	for field := range strings.FieldsSeq(fields) {
		b.sees(field + markup)
	}
	b.eval("document.querySelectorAll('details').forEach((fold) => fold.open = true)")
	b.checkLayout()
	b.photograph(fmt.Sprint("hostile-", page))
	wrong := b.eval(`Object.entries({
		'a script ran': window.pwned,
		'text became an element': document.querySelector('main img, main script'),
		'a link leaves the console': document.querySelector('a:not([href^="#/"])'),
		'a control character is shown': /[\u202e\x1b]/.test(document.body.textContent + document.title),
		'a value is missing': /undefined|NaN|\[object /.test(document.body.textContent),
		'something came from outside': performance.getEntriesByType('resource').some(({name}) => !name.startsWith(location.origin + '/')),
	}).filter(([, found]) => found).map(([what]) => what)`)
	if wrong != "" {
		b.t.Errorf("%s: %s", b.eval("location.hash"), wrong)
	}
}
