package aggregate_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// TestRandomReviewsAreDecidedAsReleased holds every output of rules 1, and of version 1 of each policy, to what the first
// release wrote. The reviews also use later features, which rules 1 must go on ignoring or refusing.
//
// The golden file is what this test computes at commit d7149d3. Never regenerate it: a difference breaks replay.
func TestRandomReviewsAreDecidedAsReleased(t *testing.T) {
	var got []string
	for _, policy := range []string{"arbitration", "panel", "synthesis", "triage", "vote"} {
		for first := 0; first < 100; first += 20 {
			sum := sha256.New()
			for seed := first; seed < first+20; seed++ {
				sum.Write([]byte(randomReview(releasedRulebookEntry("{}"), policy, seed)))
			}
			got = append(got, fmt.Sprintf("%s, seeds from %d: %x", policy, first, sum.Sum(nil)[:8]))
		}
	}
	want := strings.Split(string(must(os.ReadFile("testdata/released_v1.golden"))), "\n")
	for i := range got {
		if got[i] != strings.TrimSpace(want[i]) {
			t.Errorf("got %q, but %q was released", got[i], want[i])
		}
	}
}

// randomReview runs up to three attempts at one review, and returns every output as it would be stored.
func randomReview(rulebook aggregate.Entry, policy string, seed int) string {
	p := &randomPipeline{rng: rand.New(rand.NewPCG(uint64(seed), 2)), driver: newDriver(), policy: policy, now: epoch}
	p.apply(rulebook)
	supersedes := ""
	for _, review := range []string{"r1", "r2", "r3"}[:1+p.rng.IntN(3)] {
		p.key = aggregate.Key{Pipeline: "p", Review: review}
		p.send("pipeline", "opened", p.opened(supersedes))
		for _, judge := range []string{"Skeptic", "security", "lead", p.pick("Purist", "lead", "stranger")} {
			if p.rng.IntN(8) > 0 {
				p.send(judge, "verdict", p.verdict())
			}
		}
		p.finish()
		if p.rng.IntN(2) == 0 {
			p.send("authority.al", "dismissal", `{"reason":"r","finding":`+p.pick(sampleFindings...)+`}`)
		}
		supersedes = review
	}
	return p.outputs.String()
}

// randomPipeline sends events that it picks at random.
type randomPipeline struct {
	rng     *rand.Rand
	driver  *driver
	policy  string
	key     aggregate.Key
	now     time.Time
	outputs strings.Builder
}

func (p *randomPipeline) pick(from ...string) string { return from[p.rng.IntN(len(from))] }

func (p *randomPipeline) apply(entry aggregate.Entry) {
	entry.Sequence = p.driver.position + 1
	entry.Time = p.now
	for _, output := range p.driver.apply(entry).Outputs {
		fmt.Fprintf(&p.outputs, "%s %s\n", output.Subject(""), must(must(output.Event()).MarshalJSON()))
	}
}

func (p *randomPipeline) send(sender, kind, data string) {
	p.apply(eventEntry(sender, kind, strconv.FormatUint(p.driver.position, 10), p.key.Review, data))
}

// finish answers, cancels or waits, until the review ends or it has tried six times.
func (p *randomPipeline) finish() {
	for range 6 {
		review := p.driver.ledger.Review(p.key)
		if review == nil || review.Phase() == aggregate.Finished {
			return
		}
		switch request := review.Status().Request; {
		case p.rng.IntN(12) == 0:
			p.send("pipeline", "cancelled", `{"reason":"enough."}`)
		case request != nil && p.rng.IntN(5) > 0:
			p.send(string(request.Role), "answer", p.answer(request))
		default:
			p.apply(tickEntry(aggregate.Tick{Key: p.key, Sent: review.Timer().Unsent}))
			p.now = p.now.Add(8 * 24 * time.Hour)
			p.apply(tickEntry(aggregate.Tick{Key: p.key}))
		}
	}
}

var randomParams = map[string][]string{
	"arbitration": {`{}`, `{"min_score":40}`, `{"min_score":"75"}`},
	"panel":       {`{}`, `{}`, `{"veto":["skeptic"]}`, `{"stages":[{"size":2,"agreement":1},{"size":2,"agreement":0.7},{"person":true}]}`},
	"synthesis":   {`{}`, `{"bar":"prototype"}`, `{"stages":{"lead":3,"Skeptic":1}}`, `{"synthesizer":true}`},
	"triage":      {`{}`, `{"dry_run":true}`, `{"request_timeout":"1h"}`},
	"vote": {`{}`, `{"pass":["yes"],"min_share":0.6}`, `{"weights":{"Lead":2.5,"lead":2.5,"security":0}}`, `{"weights":{"lead":-1}}`,
		`{"method":"mean","threshold":5}`, `{"method":"median"}`, `{"method":"mean","scale":[0,8]}`, `{"stages":[{"size":2,"agreement":1},{"size":2}]}`,
		`{"method":"bayes","labels":["yes","no"],"likelihoods":{"Lead":{"yes":[3,1]}},"others":{"approve":[2,1],"no":[1,4]}}`},
	"code_review": {`{}`, `{"fail_on":"medium","scope":"added"}`, `{"verify":true}`, `{"precision":{"Lead":0.9,"Skeptic":0.2}}`,
		`{"severity":[{"rule":"G2*","level":"low"}],"ignore":[{"finding":"Reset tokens never expire","reason":"Known."},{"path":"web/**","reason":"r"}]}`},
}

func (p *randomPipeline) opened(supersedes string) string {
	const items = `[{"id":"a","title":"Add an index","tag":%q,"package":{"simplicity_score":%d,"test_coverage":{"line_coverage_percent":91}}},
		{"id":"b","validation":%q,"blockers":"no tests","status":%q,"package":{"simplicity_score":70,"tdd_workflow":{"tests_written_first":true}}}]`
	return fmt.Sprintf(`{"policy":%q,"params":%s,"supersedes":%q,"revision":%q,"context":{"aims":%q},"items":`+items+`%s%s%s}`,
		p.policy, p.pick(randomParams[p.policy]...), supersedes, p.pick("", "1", "2"),
		p.pick("", "Goal: a production-ready service.", "## Goal\nA throwaway prototype."),
		p.pick("", "block", "blocker"), 60+10*p.rng.IntN(3), p.pick("approved", "approved", "blocked", "pass"), p.pick("", "", "skipped"),
		p.pick(`,"judges":["Skeptic","security","lead"]`, `,"judges":["Skeptic","security","lead","Purist"]`, `,"size":3`),
		p.pick("", "", "", "", "", `,"quorum":1`, `,"require":["lead"]`, `,"close":"quorum"`, `,"close":"certain"`, `,"ask_judges":true`, `,"rule":"size(findings) < 4"`),
		p.pick("", `,"changes":{"files":[{"path":"auth/reset.go","hunks":[{"start":30,"end":45,"added":[{"start":40,"end":41}]}]},{"path":"db/query.go"}]}`))
}

var sampleFindings = []string{
	`"None major."`, `"Nit: the label is unclear"`, `"Reset tokens never expire"`, `"Sign reset tokens and expire them after an hour"`,
	`{"title":"Password reset tokens do not expire","severity":"high","category":"security","path":"auth/reset.go","line":40}`,
	`{"title":"SQL injection in the search query","severity":"critical","path":"db/query.go","line":7,"suggestion":"Bind the parameter. Then test it."}`,
	`{"title":"G201: SQL string formatting","severity":"medium","rule":"G201","path":"db/query.go","line":7}`,
	`{"title":"Large exports will time out","severity":"low","detail":"They run in the web request.","path":"web/export.go"}`,
	`{"title":"The exporter is coupled to billing","severity":"high","structural":true}`, `{"title":"The schema is validated correctly but has no index"}`,
}

func (p *randomPipeline) findings() string {
	var list []string
	for range p.rng.IntN(3) {
		list = append(list, p.pick(sampleFindings...))
	}
	return "[" + strings.Join(list, ",") + "]"
}

func (p *randomPipeline) verdict() string {
	item := func() string {
		return fmt.Sprintf(`{"vote":%q,"notes":{"code_quality":"tidy"},"scores":{"syntax_structure":%d,"test_quality":12,"functional_correctness":18,"code_quality":11%s}}`,
			p.pick("yes", "yes", "yes", "no", "no", "abstain"), 8+3*p.rng.IntN(5), p.pick("", `,"tdd_compliance":7,"test_coverage":12`, `,"tdd_compliance":7,"test_coverage":2`))
	}
	words := []string{"approve", "approve", "approve", "approve", "approve", "block", "block", "concerns", "yes", "no", "LGTM", "error", "failed", "abstain"}
	return fmt.Sprintf(`{"verdict":%q,"reasoning":%q,"score":%d,"stage":%d,"findings":%s,"suggestions":%s,"strengths":%s,"items":{"a":%s,"b":%s}%s}`,
		p.pick(words...), p.pick("", "The caching layer is solid, but the links leak.", "Aim alignment: 4/10. It misses the goal."), p.rng.IntN(11), p.rng.IntN(4),
		p.findings(), p.findings(), p.findings(), item(), item(), p.pick("", "", "", "", "", `,"tool":"gosec"`, `,"usage":{"input_tokens":9,"cost_usd":0.1}`))
}

func (p *randomPipeline) answer(request *events.Request) string {
	if p.rng.IntN(6) == 0 {
		return fmt.Sprintf(`{"request":%q,"error":"the model is down"}`, request.Request)
	}
	var choices []string
	for _, item := range request.Items {
		choices = append(choices, fmt.Sprintf(`%q:{"choice":%q,"reasoning":"Checked.","commit":"9f2c"}`, item.Item.ID, p.pick(request.Choices...)))
	}
	const bullets = `[{"text":"One","cites":[{"judge":"lead"}]},{"text":"Two","cites":[{"judge":"skeptic"}]}]`
	synthesis := fmt.Sprintf(`{"outcome":%q,"score":3.5,"executive_summary":"In short.","what_is_good":%s,"what_is_concerning":%[2]s}`, p.pick("approved", "blocked"), bullets)
	return fmt.Sprintf(`{"request":%q,"by":"al","items":{%s},"synthesis":%s}`, request.Request, strings.Join(choices, ","), synthesis)
}
