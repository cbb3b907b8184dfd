package console_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"golang.org/x/sync/errgroup"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/demo"
	"github.com/gavel/gavel/internal/server/console"
)

func TestFilesComeWithThePolicy(t *testing.T) {
	mux := http.NewServeMux()
	must(t, console.Register(mux))
	for path, mediaType := range map[string]string{"/": "text/html", "/assets/app.js": "text/javascript", "/assets/base.css": "text/css"} {
		request, first, again := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder(), httptest.NewRecorder()
		mux.ServeHTTP(first, request)
		policy := first.Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(first.Header().Get("Content-Type"), mediaType) || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the headers %v", path, first.Header())
		}
		request.Header.Set("If-None-Match", first.Header().Get("ETag"))
		if mux.ServeHTTP(again, request); again.Code != http.StatusNotModified {
			t.Errorf("%s gave %d when the browser had it", path, again.Code)
		}
	}
}

func TestInChromium(t *testing.T) {
	browser := startBrowser(t)
	// Some tests wait for a real deadline, so more run at once than t.Parallel would allow on a small machine.
	var running errgroup.Group
	running.SetLimit(max(4, runtime.GOMAXPROCS(0)))
	for name, test := range map[string]func(*testing.T, screen){
		"hostile text stays text": hostileTextStaysText, "a review by keyboard": aReviewByKeyboard, "an answer survives new data": anAnswerSurvivesNewData,
		"a code review": aCodeReview, "tokens": tokens, "themes": themes, "the demo": theDemo,
		"two people answer": twoPeopleAnswer, "the inbox's pages": inboxPages, "a finding raised again": aFindingRaisedAgain,
		"batches and refusals": batchesAndRefusals, "the standing gate": theStandingGate, "seats and labels": seatsAndLabels,
		"publishers": stuckAndParked, "a bad connection": aBadConnection, "signing out": signingOut, "finding a review": findingAReview,
		"the layout check": theLayoutCheckFindsFaults, "a baseline": aBaseline, "costs": costs, "a rule and a limit": aRuleAndALimit,
		"stages and a person": stagesAndAPerson, "an erased review": anErasedReview, "versions of a judge": versionsOfAJudge,
		"editing settings": editingSettings, "two administrators": twoAdministrators,
		"a blocker dismissed and restored": aBlockerDismissedAndRestored, "two people share a seat": twoPeopleShareASeat,
		"a change of retention": aChangeOfRetention, "a comparison after an erasure": aComparisonAfterAnErasure, "a token for one sender": aTokenForOneSender,
		"a person verifies": aPersonVerifies,
	} {
		for device, width := range map[string]int64{"phone": 360, "desktop": 1280} {
			running.Go(func() error {
				t.Run(name+"/"+device, func(t *testing.T) { test(t, screen{browser, width}) })
				return nil
			})
		}
	}
	must(t, running.Wait())
}

func aReviewByKeyboard(t *testing.T, browser screen) {
	b, ctx := openTab(t, browser, "pipelines: {p: {judges: [Skeptic, Purist]}}"), t.Context()
	vote := func(judge, finding string) {
		must(t, b.Client.Submit(ctx, "p", "acme/api#1", events.Verdict{Judge: judge, Verdict: "reject", Findings: []events.Finding{{Title: finding}}}))
	}
	must(t, b.Client.Open(ctx, "p", "acme/api#1", events.Opened{Title: "Password reset"}))
	vote("skeptic", "Reset tokens never expire")
	b.visit("", "reviews", "p")
	for i := range 60 {
		must(t, b.Client.Open(ctx, "p", fmt.Sprint("other-", i), events.Opened{}))
	}
	b.until("document.querySelectorAll('a.row').length == 50")
	b.focus(".pager a")
	b.keys("\r")
	b.until("document.querySelectorAll('a.row').length == 11")
	b.keys("/" + kb.Backspace + "pass") // chromedp types the character even though the page takes the key
	b.until("document.querySelectorAll('a.row').length == 1")
	b.keys("word")
	b.until("location.hash == '#/reviews/p?search=password' && !document.querySelector('main').ariaBusy")
	b.keys(kb.Tab + "j\r")
	b.sees("1 of 2 seats heard. Waiting for Purist. The deadline is in", "Skeptic gave a verdict")
	if hash := b.eval("location.hash"); hash != "#/reviews/p/acme%2Fapi%231" {
		t.Errorf("the review is at %s", hash)
	}

	vote("Purist", "The reset token never expires")
	b.sees("Rejected", "Merged from 2 originals", "Reset tokens never expire", "The reset token never expires")
	b.focus("#override")
	b.keys("\r" + kb.Tab + "Agreed" + kb.Tab + "alice\r")
	b.sees("alice overrode the gate to pass")
	b.focus(".dismiss")
	b.keys("\rThey do" + kb.Tab + "\r")
	b.sees("alice dismissed it", "Restore")
	b.focus(".dismiss")
	b.keys("\rThey do not" + kb.Tab + "\r")
	b.until("document.querySelector('.dismiss')?.textContent == 'Dismiss'")
	standing, err := b.Client.WaitStanding(ctx, "p", "acme/api#1")
	if must(t, err); standing.Gate() != events.GatePass || standing.Override.Reason != "Agreed" {
		t.Errorf("the review stands as %+v", standing)
	}
	b.focus(".summary .actions button")
	b.keys("\r")
	b.until("document.querySelector('dialog .labels')?.textContent == 'passfail'")
	b.Stop()
	b.visit("", "batches")
	b.until("!document.querySelector('dialog')")
	b.sees("The service cannot be reached")
}

func aCodeReview(t *testing.T, browser screen) {
	b := openTab(t, browser, "pipelines: {p: {policy: code_review, judges: [ann, bo, cy], params: {ignore: [{rule: E501, reason: Long lines are fine}]}}}")
	for judge, findings := range map[string][]events.Finding{
		"ann": {{Title: "SQL injection in the search", Severity: events.Critical, Path: "shop/orders.py", Line: 42, Suggestion: "Pass it as a parameter.", Replacement: "db.execute(query, (name,))"}},
		"bo":  {{Title: "The handler has no docstring", Severity: events.Low, Path: "shop/orders.py", Line: 40}},
		"cy":  {{Title: "Line too long", Severity: events.Low, Rule: "E501", Path: "shop/orders.py", Line: 58}},
	} {
		must(t, b.Client.Submit(t.Context(), "p", "pr-1", events.Verdict{Judge: judge, Findings: findings}))
	}
	visible := func(text string) string { return "document.body.innerText.includes(" + quote(text) + ")" }
	for _, tab := range []string{"findings", "report"} {
		b.visit("?tab="+tab, "reviews", "p", "pr-1")
		for _, text := range []string{"SQL injection", "% confidence", "Pass it as a parameter.", "db.execute(query, (name,))", "1 unconfirmed", "1 ignored"} {
			b.until(visible(text))
		}
		b.until("!" + visible("no docstring"))
		b.focus(".fold > summary")
		b.keys("\r")
		b.until(visible("no docstring") + " && " + visible("Raised by 1 of 3") + " && !" + visible("Long lines are fine"))
		b.photograph("code-review-" + tab)
	}
	b.visit("", "reviews", "p", "pr-1")
	b.shows(".file h2", "shop/orders.py · 1 finding")
}

// triage makes a review that asks the user about one item.
func (b tab) triage(pipeline, review string) {
	b.triageItems(pipeline, review, "", "ynn", events.Item{ID: "S1"})
}

// triageItems opens a triage review, in which three judges vote on every item as the letters y and n say.
func (b tab) triageItems(pipeline, review, params, votes string, items ...events.Item) {
	ctx, judges := b.t.Context(), []string{"a", "b", "c"}
	settings := events.Settings{Policy: "triage", Judges: judges, Params: []byte("{" + params + "}")}
	must(b.t, b.Client.Open(ctx, pipeline, review, events.Opened{Items: items, Settings: settings}))
	for i, letter := range votes {
		verdict := events.Verdict{Judge: judges[i], Items: map[string]events.ItemVerdict{}}
		for _, item := range items {
			verdict.Items[item.ID] = events.ItemVerdict{Verdict: map[rune]string{'y': "yes", 'n': "no"}[letter], Reasoning: "So says " + judges[i]}
		}
		must(b.t, b.Client.Submit(ctx, pipeline, review, verdict))
	}
}

func anAnswerSurvivesNewData(t *testing.T, browser screen) {
	b := openTab(t, browser, "people: [{name: Alice}]")
	b.triage("p", "first")
	b.triage("p", "second")
	b.visit("", "inbox")
	b.focus("form:nth-of-type(2) [type=radio]")
	b.keys(kb.ArrowRight + kb.Tab + "Not ")
	must(t, b.Client.Cancel(t.Context(), "p", "first", ""))
	b.sees("The review was cancelled, so S1 is deferred.")
	b.keys("now" + kb.Tab + kb.Tab + "Bob\r")
	b.sees("may not answer")
	b.triage("p", "third")
	b.sees("third", "may not answer")
	must(t, b.Client.Cancel(t.Context(), "p", "third", ""))
	b.keys(strings.Repeat(kb.Backspace, 3) + "Alice\r")
	b.sees("Nothing is waiting")
	b.until("document.activeElement.name == 'by'")
	closed, err := b.Client.WaitClosed(t.Context(), "p", "second")
	if must(t, err); !strings.Contains(closed.Items[0].Reasoning, "Not now") || closed.Items[0].Status != "skipped" {
		t.Errorf("the item ended as %+v", closed.Items[0])
	}
}

func tokens(t *testing.T, browser screen) {
	b := openTab(t, browser, `http: {tokens: [
  {name: reader, token: reader-0123456789, access: read, pipelines: [p]},
  {name: writer, token: writer-0123456789, access: write},
  {name: alice, token: alice-01234567890, access: [read, write], person: Alice}]}`)
	b.triage("p", "visible")
	b.triage("secret", "secret")
	signIn := func(token string, shows ...string) {
		b.focus("[name=token]")
		b.eval("document.activeElement.select()")
		b.keys(token + "\r")
		b.sees(shows...)
	}
	b.visit("", "inbox")
	b.until("document.activeElement.name == 'token'")
	b.photograph("sign-in")
	signIn("wrong", "not one of those")
	signIn("writer-0123456789", "may not read")
	signIn("reader-0123456789", "visible", "Your token may not answer", "All pipelines")
	if page := b.eval("document.body.textContent + location.href + JSON.stringify(localStorage)"); strings.Contains(page, "secret") || strings.Contains(page, "0123") || strings.Contains(page, "Publishers") {
		t.Errorf("a reader of one pipeline has: %s", page)
	}
	b.visit("", "reviews", "secret", "secret")
	b.sees("only for p")
	b.do(chromedp.Reload())
	b.focus("#sign-out")
	b.keys("\r")
	signIn("alice-01234567890", "Waiting for an answer")
	if b.eval("document.querySelector('#override, [name=by]')") != "null" {
		t.Error("Alice is offered an override, or asked for her name")
	}
	b.focus("[type=radio]")
	b.keys(" \r")
	b.sees("Alice answered for the userS1: apply")
}

func themes(t *testing.T, browser screen) {
	b := openTab(t, browser, "")
	const dark = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128"
	b.prefer("light")
	b.visit("", "reviews")
	b.until("!(" + dark + ")")
	b.prefer("dark")
	b.until(dark)
	b.focus("#theme")
	b.keys("\r")
	b.do(chromedp.Reload())
	b.sees("Theme: light", "No reviews yet")
	b.until("!(" + dark + ")")
}

// theDemo draws a report of every policy, and the plots.
func theDemo(t *testing.T, browser screen) {
	b := openTab(t, browser, "")
	reviews, err := demo.Play(t.Context(), b.Client, b.Engine)
	must(t, err)
	playing, stop := context.WithCancel(t.Context())
	stopped := make(chan error)
	go func() { stopped <- demo.Traffic(playing, b.Client, b.admin("")) }()
	defer func() {
		stop()
		must(t, <-stopped)
	}()
	for i, key := range reviews {
		if i == 0 || key.Pipeline != reviews[i-1].Pipeline {
			b.visit("?tab=report", "reviews", key.Pipeline, key.Review)
			b.sees("Final Decision")
		}
	}
	b.visit("", "inbox")
	b.sees("For the owner")
	b.visit("", "batches", "answer-quality", "night-1")
	b.sees("reviews passed, and the bar is 100%")
	for i, sight := range demo.Sights {
		b.eval("location.hash = " + quote(sight.Route[1:]))
		texts := map[string][]string{
			"a code review":                {"shop/coupons.py · 2 findings", "1 ignored", "it is no secret", "1 out of scope", "1 unconfirmed"},
			"a batch against its baseline": {"That is a significant fall from night-1", "As the senders reported it"},
			"judges asked in stages":       {"Left it open", "Settled it", "Not needed"},
			"your seat as a judge":         {"Your verdict decides", "store credit"},
			"a rule that fails":            {"Does not hold"},
			"settings to edit":             {"Version 3, set by platform-team"},
			"a refusal over a limit":       {"Over limit"},
			"an erased review":             {"privacy-team"},
		}[sight.What]
		if texts == nil {
			t.Errorf("this test does not know what %s should show", sight.What)
		}
		b.sees(texts...)
		b.photograph(fmt.Sprint("demo-", i))
	}
	b.visit("", "judges")
	b.sees("worse than its best judge", "Judges that err together", "Contradictions", "Versions")
	b.photograph("demo-judges")
	if dots := b.eval("new Set([...document.querySelector('.plot').querySelectorAll('.dot')].map((dot) => dot.offsetLeft)).size"); dots < "4" {
		t.Errorf("the panel and five judges are plotted at %s places", dots)
	}
}
