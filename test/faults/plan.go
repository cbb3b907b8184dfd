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
	// settingsPipeline's reviews take their pass list from settings that change during the run.
	settingsPipeline = "team-b"
	// expiringPipeline's reviews are removed by retention during the run.
	expiringPipeline = "team-h"
	// One review in largeEvery is large. The number is prime, so that every policy has some.
	largeEvery = 251
)

var (
	pipelines = []string{batchPipeline, settingsPipeline, "team-c", "team-d", "team-e", "team-f", "team-g", expiringPipeline}
	policies  = []string{"panel", "vote", "triage", "synthesis", "arbitration", "code_review"}
	judges    = []string{"j0", "j1", "j2", "j3", "j4"}
)

// review is what will be sent for one review, in order. The first event opens it.
type review struct {
	pipeline, id, policy, batch string
	seats                       []string
	timeout                     time.Duration
	// start is how long into the run it opens. It is negative for a review that something other than the schedule sends.
	start  time.Duration
	events []*event
	large  bool
	// answered says that a triage's requests get answers. Otherwise they time out.
	answered bool
	// earlier and next link two attempts. The next attempt is sent as soon as the earlier one has been sent.
	earlier, next *review
}

// event is one CloudEvent, and what the checker needs to know of it.
type event struct {
	sender, body string
	role         role
	// For an override, the ballot's word holds the gate, and its other fields are unused.
	ballot
	// delay is the pause before the event is sent. resends has the pause before each resend.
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
	overrides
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
	data := fmt.Sprintf(`"judges":["%s"],"timeout":%q,"revision":"9f2c"`, strings.Join(r.seats, `","`), r.timeout)
	if r.pipeline != settingsPipeline {
		data += fmt.Sprintf(`,"policy":%q`, r.policy)
	}
	if r.earlier != nil {
		data += fmt.Sprintf(`,"supersedes":%q`, r.earlier.name())
	}
	switch r.policy {
	case "triage":
		wait := map[bool]string{true: "1h", false: "500ms"}[r.answered]
		data += fmt.Sprintf(`,"items":[{"id":"a","tag":"block"},"b"],"params":{"request_timeout":%q}`, wait)
	case "arbitration":
		const solution = `{"test_coverage":{"line_coverage_percent":91},"tdd_workflow":{"tests_written_first":true,"red_green_refactor_cycles":6}}`
		data += `,"items":[{"id":"a","package":` + solution + `},{"id":"b","package":` + solution + `}]`
		data += fmt.Sprintf(`,"params":{"min_score":%d}`, leastScore)
	}
	if r.batch != "" {
		data = fmt.Sprintf(`"batch":%q`, r.batch) // the settings are the batch's
	}
	r.add("pipeline", "review.opened", opens, "{"+data+"}")
}

// plan returns the reviews to send. The same seed gives the same plan, but not the same results, since faults happen in real time.
func plan(seed uint64, scale size) (reviews []*review) {
	random := rand.New(rand.NewPCG(seed, 0))
	batched := 0
	for i := range scale.reviews {
		r := &review{
			pipeline: pipelines[random.IntN(len(pipelines))], id: fmt.Sprint(i), policy: policies[i%len(policies)],
			seats: judges[:2+random.IntN(3)], timeout: longestTimeout, start: scale.spread * time.Duration(i) / time.Duration(scale.reviews),
			large: i%largeEvery == 0, answered: random.IntN(3) > 0,
		}
		if r.pipeline == settingsPipeline {
			r.policy = "vote"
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
		if r.next != nil {
			reviews = append(reviews, r.next)
		}
	}
	return reviews
}

// script gives most of the reviews something unusual, and resends one event in ten.
func (r *review) script(random *rand.Rand) {
	variant := random.IntN(12)
	last := r.seats[len(r.seats)-1]
	if variant <= 1 && r.batch != "" {
		variant += 2 // skip the timeout variants: a batch has one deadline, which is never reached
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
	case 3: // A judge replaces its verdict.
		r.vote(random, r.seats[0])
	case 4:
		r.vote(random, "stranger").role = isBad
	case 5:
		e := r.add(last, "verdict", isBad, "{")
		e.body = e.body[:len(e.body)-1]
	case 6: // The last judge votes only in a second attempt. A triage's follow-ups would be stopped, as above.
		if r.policy != "triage" && r.batch == "" {
			r.next = &review{pipeline: r.pipeline, id: r.id + "/2", policy: r.policy, seats: r.seats, timeout: r.timeout, start: -1, earlier: r}
			r.next.open()
			r.next.vote(random, last)
		}
	}
	if variant > 1 && r.next == nil {
		r.vote(random, last)
	}
	if variant == 7 && r.batch == "" {
		gate := []string{"pass", "fail"}[random.IntN(2)]
		r.add("authority.ann", "override", overrides, fmt.Sprintf(`{"gate":%q,"reason":"Checked by hand."}`, gate)).word = gate
	}
	for _, e := range r.events {
		if random.IntN(10) == 0 {
			e.resends = []time.Duration{0, duplicateWindow + time.Second}[:1+random.IntN(2)]
		}
	}
}
