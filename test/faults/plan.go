//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	longestTimeout = 3 * time.Second
	batchSize      = 20
	// batchPipeline has all its reviews in batches.
	batchPipeline = "team-a"
)

var (
	pipelines = []string{batchPipeline, "team-b", "team-c", "team-d", "team-e", "team-f", "team-g", "team-h"}
	policies  = []string{"panel", "vote", "triage", "synthesis", "arbitration"}
	judges    = []string{"j0", "j1", "j2", "j3", "j4"}
)

// review is what will be sent for one review, in order. The first event opens it.
type review struct {
	pipeline, id, policy, batch string
	seats                       []string
	timeout                     time.Duration
	start                       time.Duration
	events                      []*event
}

// event is one CloudEvent, and what the checker needs to know of it.
type event struct {
	sender, body string
	role         role
	word         string
	// delay comes before it is sent, and each of resends before it is sent again.
	delay   time.Duration
	resends []time.Duration
	// acknowledged are the sequences that the server gave it.
	acknowledged []uint64
}

type role int

const (
	opens role = iota
	votes
	cancels
	isBad
)

func (r *review) add(sender, kind string, role role, data string) *event {
	const envelope = `{"specversion":"1.0","source":"faults","id":"%d","type":"gavel.%s.v1","subject":%q,"data":%s}`
	e := &event{sender: sender, role: role, body: fmt.Sprintf(envelope, len(r.events), kind, r.name(), data)}
	r.events = append(r.events, e)
	return e
}

// name is the review's id as gavel knows it. It has the pipeline in it, so that no two bodies are the same.
func (r *review) name() string { return r.pipeline + "/" + r.id }

func (r *review) open() {
	data := fmt.Sprintf(`"policy":%q,"judges":["%s"],"timeout":%q`, r.policy, strings.Join(r.seats, `","`), r.timeout)
	switch r.policy {
	case "triage":
		data += `,"items":["a","b"],"params":{"request_timeout":"500ms"}` // nobody answers
	case "arbitration":
		const solution = `{"test_coverage":{"line_coverage_percent":91},"tdd_workflow":{"tests_written_first":true,"red_green_refactor_cycles":6}}`
		data += `,"items":[{"id":"a","package":` + solution + `},{"id":"b","package":` + solution + `}]`
	}
	if r.batch != "" {
		data = fmt.Sprintf(`"batch":%q`, r.batch) // the settings are the batch's
	}
	r.add("pipeline", "review.opened", opens, "{"+data+"}")
}

func (r *review) vote(random *rand.Rand, judge string) *event {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	finding := fmt.Sprintf(`"findings":[{"title":%q,"severity":%q}]`, pick("Reset tokens never expire", "The reset token has no expiry", "Retries are unbounded"), pick("high", "medium", "low"))
	var word, data string
	switch r.policy {
	case "panel", "vote":
		word = pick("approve", "approve", "reject")
		data = fmt.Sprintf(`"verdict":%q,%s`, word, finding)
	case "synthesis":
		word = pick("approve", "concerns", "block")
		data = fmt.Sprintf(`"verdict":%q,"score":%d,%s`, word, 1+random.IntN(10), finding)
	case "triage":
		data = fmt.Sprintf(`"items":{"a":{"verdict":%q,"reasoning":"Sound."},"b":{"verdict":"no","reasoning":"Risky."}}`, pick("yes", "no"))
	case "arbitration":
		const scores = `{"scores":{"syntax_structure":%d,"test_quality":12,"functional_correctness":18,"code_quality":12,"simplicity_bonus":3}}`
		data = fmt.Sprintf(`"items":{"a":`+scores+`,"b":`+scores+`}`, random.IntN(21), random.IntN(21))
	}
	if random.IntN(30) == 0 {
		word, data = "failed", `"verdict":"failed"`
	}
	e := r.add(judge, "verdict", votes, `{"reasoning":"The change is small and its tests are clear.",`+data+"}")
	e.word = word
	return e
}

// plan is the same for the same seed. What becomes of it is not, since the faults fall in real time.
func plan(seed uint64, scale size) (reviews []*review) {
	random := rand.New(rand.NewPCG(seed, 0))
	batched := 0
	for i := range scale.reviews {
		r := &review{
			pipeline: pipelines[random.IntN(len(pipelines))], id: fmt.Sprint(i), policy: policies[i%len(policies)],
			seats: judges[:2+random.IntN(3)], timeout: longestTimeout, start: scale.spread * time.Duration(i) / time.Duration(scale.reviews),
		}
		if r.pipeline == batchPipeline {
			r.policy = "vote"
			r.seats = judges[:3]
			r.timeout = time.Hour
			r.batch = fmt.Sprint("batch-", batched/batchSize)
			batched++
		}
		r.script(random)
		reviews = append(reviews, r)
	}
	return reviews
}

// script gives half of the reviews something unusual, and resends one event in ten.
func (r *review) script(random *rand.Rand) {
	variant := random.IntN(12)
	last := r.seats[len(r.seats)-1]
	if variant <= 1 && r.batch != "" {
		variant += 2 // a batch has one deadline for all, and these never reach it
	} else if variant <= 1 {
		r.timeout = time.Second
	}
	r.open()
	for _, judge := range r.seats[:len(r.seats)-1] {
		r.vote(random, judge)
	}
	switch variant {
	case 0: // The last judge is silent.
	case 1: // The last verdict comes a little before the deadline, or after it.
		r.vote(random, last).delay = time.Duration(800+random.IntN(700)) * time.Millisecond
	case 2:
		// A cancellation that came late would stop a triage's follow-ups, which the model does not know.
		if r.policy != "triage" {
			r.add("pipeline", "review.cancelled", cancels, `{"reason":"Withdrawn."}`)
		}
	case 3: // A judge thinks again.
		r.vote(random, r.seats[0])
	case 4:
		r.vote(random, "stranger").role = isBad
	case 5:
		e := r.add(last, "verdict", isBad, "{")
		e.body = e.body[:len(e.body)-1]
	}
	if variant > 1 {
		r.vote(random, last)
	}
	for _, e := range r.events {
		if random.IntN(10) == 0 {
			e.resends = []time.Duration{0, duplicateWindow + time.Second}[:1+random.IntN(2)]
		}
	}
}
