package codereview_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/events"
)

const (
	approve = `{"verdict":"approve"}`
	failed  = `{"verdict":"failed"}`
	// changes shows lines 10 to 16 of shop/cart.go, and adds line 13.
	changes = `"changes":{"files":[{"path":"shop/cart.go","hunks":[{"start":10,"end":16,"added":[{"start":13,"end":13}],"code":"a\nb\nc\nd\ne\nf\ng\n"}]}]}`

	race = "The total is read without holding the cart's mutex"
	leak = "The response body is never closed"
)

// finding is at a place written as "path:line", or nowhere.
func finding(title, severity, place string) string {
	path, line, _ := strings.Cut(place, ":")
	if line == "" {
		line = "0"
	}
	return fmt.Sprintf(`{"title":%q,"severity":%q,"path":%q,"line":%s}`, title, severity, path, line)
}

func says(word string, findings ...string) string {
	return fmt.Sprintf(`{"verdict":%q,"findings":[%s]}`, word, strings.Join(findings, ","))
}

func scans(tool, rule, title, severity string) string {
	return fmt.Sprintf(`{"tool":%q,"verdict":"concerns","findings":[{"title":%q,"rule":%q,"severity":%q,"path":"shop/cart.go","line":13}]}`, tool, title, rule, severity)
}

// hear seats judges j0, j1 and so on. An empty verdict is a judge who never answers.
func hear(t *testing.T, opened string, verdicts ...string) *policytest.Review {
	t.Helper()
	var names []string
	for i := range verdicts {
		names = append(names, fmt.Sprintf(`"j%d"`, i))
	}
	if opened != "" {
		opened = "," + opened
	}
	r := policytest.Open(t, codereview.New(), `{"judges":[`+strings.Join(names, ",")+`]`+opened+`}`)
	for i, verdict := range verdicts {
		if verdict != "" {
			r.Vote(fmt.Sprintf("j%d", i), verdict)
		}
	}
	return r
}

// gist is the outcome, and each finding's standing and priority. A "!" marks one that blocks.
func gist(d *events.Decision) string {
	parts := []string{d.Outcome}
	for _, p := range d.Findings {
		part := string(p.Standing) + "/" + string(p.Priority)
		if p.MustFix {
			part += "!"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestRulings(t *testing.T) {
	lone := says("concerns", finding(race, "medium", "shop/cart.go:13"))
	high := says("reject", finding(race, "high", "shop/cart.go:13"))
	for _, c := range []struct {
		name, opened string
		verdicts     []string
		want         string
	}{
		{"all approve", "", []string{approve, `{"verdict":"LGTM"}`, `{"verdict":"yes"}`}, "approved"},
		{"an empty list of findings is a clean review", "", []string{`{"findings":[]}`}, "approved"},
		{"findings alone", "", []string{`{"findings":[` + finding(race, "high", "") + `]}`}, "changes_requested reported/high!"},
		{"one critical finding is not outvoted", "", []string{approve, approve, approve, says("approve", finding(race, "critical", ""))}, "changes_requested reported/critical!"},
		{"a lone finding lacks support", "", []string{lone, approve, approve, approve, approve}, "approved unconfirmed/medium"},
		{"a judge cannot second itself", "", []string{says("concerns", finding(race, "", ""), finding(race, "", "")), approve, approve, approve, approve}, "approved unconfirmed/medium"},
		{"most of the panel is enough", "", []string{lone, lone, lone, approve, approve}, "commented reported/medium"},
		{"a panel of two needs no second voice", "", []string{lone, approve}, "commented reported/medium"},
		{"scanners do not enlarge the panel", "", []string{lone, `{"tool":"a","verdict":"approve"}`, `{"tool":"b","verdict":"approve"}`}, "commented reported/medium"},
		{"a scanner needs no second voice", "", []string{scans("lint", "L1", leak, "low"), approve, approve, approve}, "commented reported/low"},
		{"a precise judge needs no second voice", `"params":{"precision":{"J0":0.97}}`, []string{lone, approve, approve, approve, approve}, "commented reported/medium"},
		{"imprecise judges are not enough", `"params":{"precision":{"j0":0.01,"j1":0.01}}`, []string{lone, lone, approve, approve, approve}, "approved unconfirmed/medium"},
		{"equal precisions change nothing", `"params":{"precision":{"j0":0.01,"j1":0.01,"j2":0.01}}`, []string{lone, lone, approve}, "commented reported/medium"},
		{"fail_on lowers the bar", `"params":{"fail_on":"Medium"}`, []string{lone}, "changes_requested reported/medium!"},
		{"an unconfirmed finding never blocks", `"params":{"fail_on":"low"}`, []string{lone, approve, approve, approve, approve}, "approved unconfirmed/medium"},
		{"fail_on raises the bar", `"params":{"fail_on":"critical"}`, []string{high}, "commented reported/high"},
		{"fail_on none", `"params":{"fail_on":"none"}`, []string{high}, "commented reported/high"},

		{"a bare rejection", "", []string{`{"verdict":"request changes"}`, approve, approve}, "changes_requested reported/high!"},
		{"a rejection with only fillers", changes, []string{says("block", `"None."`, `""`), approve, approve}, "changes_requested reported/high!"},
		{"a rejection over an unrated finding", "", []string{says("no", `"`+race+`"`), approve, approve}, "changes_requested reported/high!"},
		{"a rejection over a low finding", "", []string{says("reject", finding(race, "low", ""))}, "commented reported/low"},

		{"a rule's severity", `"params":{"severity":[{"tool":"LINT","rule":"F4*","level":"low"}]}`, []string{scans("lint", "F401", leak, "high")}, "commented reported/low"},
		{"another rule keeps its own", `"params":{"severity":[{"rule":"F4*","level":"low"}]}`, []string{scans("lint", "S608", leak, "high")}, "changes_requested reported/high!"},
		{"the first rule applies", `"params":{"severity":[{"rule":"S*","level":"critical"},{"tool":"lint","level":"low"}]}`, []string{scans("lint", "S608", leak, "low")}, "changes_requested reported/critical!"},
		{"a linter's map leaves a model's word", `"params":{"severity":[{"tool":"lint","level":"low"}]}`, []string{scans("lint", "R1", race, "high"), high}, "changes_requested reported/high!"},

		{"a failed judge", "", []string{approve, approve, failed}, "no_decision"},
		{"a silent judge", "", []string{approve, approve, ""}, "no_decision"},
		{"an abstention is no loss", "", []string{approve, approve, `{"verdict":"abstain"}`}, "approved"},
		{"an unfinished review is a loss", "", []string{approve, approve, `{"verdict":"pending"}`}, "no_decision"},
		{"a timeout is a loss", "", []string{approve, approve, `{"verdict":"timed out"}`}, "no_decision"},
		{"GitHub's word for remarks", "", []string{says("COMMENTED", finding(race, "low", ""))}, "commented reported/low"},
		{"a stated quorum allows a loss", `"quorum":2`, []string{approve, approve, failed}, "approved"},
		{"a blocker stands without a quorum", "", []string{high, "", ""}, "changes_requested reported/high!"},
		{"what a failed scan found blocks", "", []string{strings.Replace(scans("lint", "S1", leak, "high"), "concerns", "failed", 1)}, "changes_requested reported/high!"},

		{"another file", changes, []string{says("reject", finding(race, "critical", "shop/old.go:13"))}, "approved out_of_scope/critical"},
		{"outside the hunks", changes, []string{says("reject", finding(race, "high", "shop/cart.go:17"))}, "approved out_of_scope/high"},
		{"a line of context", changes, []string{says("reject", finding(race, "high", "shop/cart.go:16"))}, "changes_requested reported/high!"},
		{"a range that reaches a hunk", changes, []string{says("reject", `{"title":"Too long","severity":"high","path":"shop/cart.go","line":2,"end_line":40}`)}, "changes_requested reported/high!"},
		{"a file with no line", changes, []string{says("reject", finding(race, "high", "shop/cart.go"))}, "changes_requested reported/high!"},
		{"no place", changes, []string{says("reject", finding(race, "high", ""))}, "changes_requested reported/high!"},
		{"scope added", changes + `,"params":{"scope":"added"}`, []string{says("reject", finding(race, "high", "shop/cart.go:16"), finding(leak, "low", "shop/cart.go:13"))}, "commented reported/low out_of_scope/high"},
		{"scope files", changes + `,"params":{"scope":"files"}`, []string{says("reject", finding(race, "high", "shop/cart.go:99"), finding(leak, "high", "b.go:1"))}, "changes_requested reported/high! out_of_scope/high"},
		{"scope all", changes + `,"params":{"scope":"all"}`, []string{says("reject", finding(leak, "high", "b.go:1"))}, "changes_requested reported/high!"},
		{"a file listed without hunks", `"changes":{"files":[{"path":"shop/cart.go"}]}`, []string{high}, "changes_requested reported/high!"},
		{"a file that was only renamed", `"changes":{"files":[{"path":"shop/cart.go","old_path":"cart.go","hunks":[]}]}`, []string{high}, "approved out_of_scope/high"},
		{"the same words out of scope hide nothing", changes, []string{says("reject", finding(race, "low", "shop/cart.go:17")), says("reject", finding(race, "critical", "shop/cart.go:16"))}, "changes_requested reported/critical! out_of_scope/low"},

		{"an ignored rule", `"params":{"ignore":[{"rule":"s608","path":"shop","reason":"constant"}]}`, []string{scans("lint", "S608", leak, "high")}, "approved ignored/high"},
		{"an ignored rule elsewhere", `"params":{"ignore":[{"rule":"S608","path":"**/*_test.go","reason":"tests"}]}`, []string{scans("lint", "S608", leak, "high")}, "changes_requested reported/high!"},
		{"any rule is not every finding", `"params":{"ignore":[{"rule":"*","reason":"noise"}]}`, []string{high}, "changes_requested reported/high!"},
		{"an ignored rule hides no other judge", `"params":{"ignore":[{"rule":"R1","reason":"noise"}]}`, []string{scans("lint", "R1", race, "high"), high}, "changes_requested reported/high! ignored/high"},
		{"an ignored vulnerability", `"params":{"ignore":[{"finding":"CVE-2031-1001: Old library","reason":"unused"}]}`, []string{scans("dep", "CVE-2031-1001", "Old library", "high")}, "approved ignored/high"},
		{"a title without its advisory id", `"params":{"ignore":[{"finding":"Old library","reason":"unused"}]}`, []string{scans("dep", "CVE-2031-1001", "Old library", "high")}, "changes_requested reported/high!"},
		{"an ignored title", `"params":{"ignore":[{"finding":"` + strings.ToUpper(race) + `.","reason":"one goroutine"}]}`, []string{high, high}, "approved ignored/high"},
		{"an ignored title hides nothing worse", `"params":{"ignore":[{"finding":"` + race + `","reason":"harmless"}]}`, []string{lone, says("reject", finding(race+" in Add", "critical", "shop/cart.go:13"))}, "changes_requested reported/critical! ignored/medium"},
		// The review opens on 15 January 2027.
		{"an ignore rule's last day", `"params":{"ignore":[{"tool":"j0","reason":"soon","expires":"2027-01-15"}]}`, []string{high}, "approved ignored/high"},
		{"an expired ignore rule", `"params":{"ignore":[{"tool":"j0","reason":"soon","expires":"2027-01-14"}]}`, []string{high}, "changes_requested reported/high!"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d, detail := policytest.Decide[codereview.Detail](hear(t, c.opened, c.verdicts...))
			if got := gist(d); got != c.want {
				t.Errorf("got %q (%s), want %q", got, d.Reason, c.want)
			}
			if (d.Gate == events.GateFail) != (detail.Counts.Blocking > 0) {
				t.Errorf("the gate is %s with %d blocking findings", d.Gate, detail.Counts.Blocking)
			}
			ids := map[string]bool{}
			for _, p := range d.Findings {
				if p.Why == "" || p.Confidence <= 0 || p.Confidence >= 1 || ids[p.ID] {
					t.Errorf("finding %+v lacks a reason, a confidence or an id of its own", p)
				}
				ids[p.ID] = true
			}
		})
	}
}

func TestAnIgnoreRuleTakesAFindingsID(t *testing.T) {
	verdict := says("reject", finding(race, "high", "shop/cart.go:13"), finding(leak, "low", "shop/cart.go:40"))
	first, _ := policytest.Decide[codereview.Detail](hear(t, "", verdict))
	second, _ := policytest.Decide[codereview.Detail](hear(t, `"params":{"ignore":[{"finding":"`+first.Findings[0].ID+`","path":"shop/cart.go","reason":"one goroutine"}]}`, verdict))
	if got := gist(second); got != "commented reported/low ignored/high" || second.Findings[1].Why != "Ignored: one goroutine." {
		t.Errorf("got %q, and %+v", got, second.Findings)
	}
}

func TestRiskRanksWithinASeverity(t *testing.T) {
	d, _ := policytest.Decide[codereview.Detail](hear(t, "",
		scans("lint", "F401", "Unused import", "high"),
		says("reject", finding(leak, "high", "b.go:1"), `{"title":"Shell injection","severity":"high","category":"Security","path":"c.go"}`)))
	var titles []string
	for _, p := range d.Findings {
		titles = append(titles, p.Title)
	}
	if want := []string{"Shell injection", leak, "Unused import"}; !slices.Equal(titles, want) {
		t.Errorf("got %q, want %q", titles, want)
	}
}

func TestPathsAreWrittenFromTheRoot(t *testing.T) {
	opened := `"changes":{"root":"/ci/repo","files":[{"path":"shop/cart.go"}]}`
	d, _ := policytest.Decide[codereview.Detail](hear(t, opened, says("reject", finding(race, "high", "/ci/repo/shop/cart.go:1"), finding(leak, "high", "/ci/repo/old/shop/cart.go:1"))))
	if got := gist(d); got != "changes_requested reported/high! out_of_scope/high" || d.Findings[0].Path != "shop/cart.go" || d.Findings[1].Path != "old/shop/cart.go" {
		t.Errorf("got %q, and %+v", got, d.Findings)
	}
}

func TestReportedFindingsAreCutLast(t *testing.T) {
	long := race + strings.Repeat(", and so on", 200)
	findings := []string{finding(long, "low", "shop/cart.go:13")}
	for i := range 400 {
		findings = append(findings, finding(leak, "critical", fmt.Sprintf("old/%d.go:1", i)))
	}
	d, _ := policytest.Decide[codereview.Detail](hear(t, changes, says("reject", findings...)))
	event, err := events.New("test", "1", "r1", d)
	if err != nil {
		t.Fatal(err)
	}
	const limit = 20_000
	if event, err = event.Fit(limit); err != nil {
		t.Fatal(err)
	}
	cut := policytest.Parse[events.Decision](t, string(event.Data))
	if n := len(cut.Findings); len(event.Data) > limit || !cut.Truncated || n < 2 || n > 400 || cut.Findings[0].Title != long {
		t.Errorf("got %d bytes with %d findings, of which the first has a title of %d bytes", len(event.Data), n, len(cut.Findings[0].Title))
	}
	if counts := policytest.Parse[codereview.Detail](t, string(cut.Detail)).Counts; counts.OutOfScope != 400 {
		t.Errorf("the counts are %+v, want all 400 out of scope", counts)
	}
}

func TestRefusals(t *testing.T) {
	for opened, want := range map[string]string{
		`"params":{"fail_on":"sometimes"}`:                                   "fail_on",
		`"params":{"scope":"lines"}`:                                         "scope",
		`"params":{"severity":[{"level":"low"}]}`:                            "would match every finding",
		`"params":{"severity":[{"tool":"x"}]}`:                               "severity[0].level",
		`"params":{"ignore":[{"reason":"x"}]}`:                               "would match every finding",
		`"params":{"ignore":[{"finding":"0a1b2c3d","reason":"x"}]}`:          "add its path",
		`"params":{"ignore":[{"finding":".","reason":"x"}]}`:                 "would match every finding",
		`"params":{"ignore":[{"rule":"x"}]}`:                                 "has no reason",
		`"params":{"ignore":[{"rule":"x","reason":"y","expires":"1/2/30"}]}`: "2030-01-31",
		`"params":{"precision":{"a":60}}`:                                    "from 0 to 1",
		`"params":{"verify":true,"verify_timeout":"1ms"}`:                    "verify_timeout",
		`"params":{"verify":true},"judges":["Verifier"]`:                     "may not be named",
	} {
		_, err := policytest.Try(t, codereview.New(), `{"size":1,`+opened+`}`)
		policytest.Refused(t, err, events.Invalid, want)
	}
	r := hear(t, "", "")
	policytest.Refused(t, r.Try("j0", &events.Verdict{Verdict: "perhaps later"}), events.Invalid, "use approve")
	policytest.Refused(t, r.Try("j0", &events.Verdict{Reasoning: "I ran out of tokens"}), events.Invalid, "neither a word nor findings")
}
