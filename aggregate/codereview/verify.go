package codereview

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// The verifier's choices. Unsure leaves a finding as it stands.
const (
	Confirm = "confirm"
	Refute  = "refute"
	Unsure  = "unsure"
)

const (
	// maxVerified bounds what one review can cost. Blocking findings are asked about first.
	maxVerified = 100
	// perRequest limits the findings in one request, so that it fits in one message and a model can read each with care.
	perRequest = 20
	// A confirmed finding has at least verifiedConfidence, and a refuted one at most refutedConfidence.
	verifiedConfidence = 0.95
	refutedConfidence  = 0.05
)

func checkSeats(judges []string, params Params) error {
	if params.Verify && slices.ContainsFunc(judges, func(name string) bool { return events.Fold(name) == string(events.RoleVerifier) }) {
		return events.Invalid.Errorf("with params.verify, a judge may not be named %q, as it could then refute the others' findings; choose another name", events.RoleVerifier)
	}
	return nil
}

// Consult asks the verifier about the findings that block and those that lack support.
func (r *rules) Consult(h aggregate.Hearing) aggregate.Consultation {
	if !r.params.Verify {
		return nil
	}
	v := &verifying{assessment: r.assess(h)}
	rank(v.findings)
	for i := range v.findings {
		p := &v.findings[i]
		if len(v.queue) < maxVerified && (v.blocking(p) || p.Standing == events.StandingUnconfirmed) {
			v.queue = append(v.queue, p)
		}
	}
	if len(v.queue) > 0 {
		v.verification = &Verification{}
	}
	return v
}

// verifying is the dialogue with the verifier. Only an answer changes a standing: silence and failure refute nothing.
type verifying struct {
	*assessment
	// queue holds the findings that are yet to be asked about, and asked those of the current request, by id.
	queue []*events.Point
	asked map[string]*events.Point
	// answered holds the ids in the current request that have an answer.
	answered map[string]bool
}

func (v *verifying) Next() *aggregate.Question {
	if len(v.queue) == 0 {
		return nil
	}
	batch := v.queue[:min(len(v.queue), perRequest)]
	v.queue = v.queue[len(batch):]
	v.verification.Asked += len(batch)
	v.asked = make(map[string]*events.Point, len(batch))
	v.answered = make(map[string]bool, len(batch))
	question := &aggregate.Question{
		Role: events.RoleVerifier, Choices: []string{Confirm, Refute, Unsure}, Timeout: time.Duration(v.params.VerifyTimeout),
	}
	hasCode := true
	for _, p := range batch {
		v.asked[p.ID] = p
		claim := v.claim(p)
		hasCode = hasCode && claim.Code != ""
		question.Items = append(question.Items, claim.item(p))
	}
	if hasCode {
		// The review's context is often the whole diff, which the items make unnecessary.
		question.Context = json.RawMessage("{}")
	}
	return question
}

// Answer takes choices for some or all of the findings. The request is settled once each has one.
func (v *verifying) Answer(answer *events.Answer) (bool, error) {
	if answer.Error != "" {
		v.giveUp(because("The verifier could not answer", answer.Error))
		return true, nil
	}
	if err := v.check(answer); err != nil {
		return false, err
	}
	for _, id := range lists.SortedKeys(answer.Items) {
		v.settle(v.asked[id], answer.Items[id], cmp.Or(answer.By, "the verifier"))
		v.answered[id] = true
	}
	return len(v.answered) == len(v.asked), nil
}

func (v *verifying) check(answer *events.Answer) error {
	if len(answer.Items) == 0 {
		return events.Invalid.Errorf("items is missing; give each finding's id one of confirm, refute or unsure")
	}
	for _, id := range lists.SortedKeys(answer.Items) {
		switch choice := answer.Items[id].Choice; {
		case v.asked[id] == nil:
			return events.Invalid.Errorf("items has %.200q, which the request does not ask about; it has %s", id, prose.List(lists.SortedKeys(v.asked)))
		case v.answered[id]:
			return events.Late.Errorf("the finding %s has its answer already; send only those that have none", id)
		case choice != Confirm && choice != Refute && choice != Unsure:
			return events.Invalid.Errorf("items.%s is %.60q; use confirm, refute or unsure", id, choice)
		}
	}
	return nil
}

func (v *verifying) settle(p *events.Point, choice events.Choice, by string) {
	switch choice.Choice {
	case Confirm:
		p.Standing = events.StandingReported
		p.Confidence = max(p.Confidence, verifiedConfidence)
		p.Why = because("Confirmed by "+by, choice.Reasoning)
		v.verification.Confirmed = append(v.verification.Confirmed, p.ID)
	case Refute:
		p.Standing = events.StandingRefuted
		p.Confidence = min(p.Confidence, refutedConfidence)
		p.Why = because("Refuted by "+by, choice.Reasoning)
		v.verification.Refuted = append(v.verification.Refuted, p.ID)
	}
}

func (v *verifying) Expire() { v.giveUp("The verifier did not answer in time.") }

// giveUp asks nothing more, since each further request would probably fail or wait just as long.
func (v *verifying) giveUp(problem string) {
	v.queue = nil
	v.verification.Problem = problem + " The findings without an answer keep their standing."
}

func (v *verifying) Ruling() aggregate.Ruling { return v.ruling() }
