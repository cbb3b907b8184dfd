package synthesis_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/gavel/gavel/aggregate/internal/policytest"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
)

// consult returns a review that waits for the synthesizer. With a high finding the rules give conditional approval.
func consult(t *testing.T, severity string) *policytest.Review {
	t.Helper()
	return newCommittee(t, `, "synthesizer": true`, "", votes{"security": "", "backend": `{"verdict": "block",
		"reasoning": "The export can run twice. Users get two files.", "findings": [{"title": "No lock", "severity": "` + severity + `"}]}`})
}

func goodAnswer() *synthesis.Answer {
	return &synthesis.Answer{
		Reasoning: "A double export is not safe to ship", Outcome: synthesis.Blocked, Score: new(3.5), ExecutiveSummary: "Add the lock first.",
		WhatIsGood:       []synthesis.Bullet{},
		WhatIsConcerning: []synthesis.Bullet{{Text: "Exports are not locked", Cites: []synthesis.Citation{{Judge: "Backend", Index: new(0)}}}},
		KeyQuotes:        []synthesis.Quote{{Judge: "backend", Quote: "Users get two files."}},
	}
}

func answer(request *events.Request, a *synthesis.Answer) *events.Answer {
	data, _ := json.Marshal(a)
	return &events.Answer{Request: request.Request, Synthesis: data}
}

// waiting ends the wait for verdicts if need be, and returns the request to the synthesizer.
func waiting(t *testing.T, r *policytest.Review) *events.Request {
	t.Helper()
	if r.Status().Request == nil {
		r.Expire()
	}
	status := r.Status()
	if status.Request == nil || status.Request.Role != events.RoleSynthesizer || status.Decision != nil {
		t.Fatalf("the review is not waiting for the synthesizer: %+v", status)
	}
	return status.Request
}

func TestTheSynthesizerDecides(t *testing.T) {
	r := consult(t, "high")
	request := waiting(t, r)
	requestContext := policytest.Parse[synthesis.Dossier](t, string(request.Context))
	if len(requestContext.Verdicts) != 5 || requestContext.Rules.Outcome != synthesis.ConditionalApproval || time.Duration(request.Timeout) != 5*time.Minute {
		t.Errorf("got %+v within %v", requestContext, request.Timeout)
	}
	policytest.Refused(t, r.Try("security", &events.Verdict{Verdict: "approve"}), events.Late, "")
	policytest.Refused(t, r.Try("owner", answer(request, goodAnswer())), events.WrongSubject, "synthesizer")

	r.Send("synthesizer", answer(request, goodAnswer()))
	d, detail := policytest.Decide[synthesis.Detail](r)
	if d.Outcome != synthesis.Blocked || d.Gate != events.GateFail || *detail.Score != 3.5 || !detail.Synthesized || !d.Degraded || d.Trigger != events.TriggerTimeout {
		t.Errorf("got %+v", d)
	}
	if detail.WhatIsConcerning[0] != "Exports are not locked (backend)" || !strings.Contains(d.Reason, "would have given conditional approval") {
		t.Errorf("got %q, because %q", detail.WhatIsConcerning, d.Reason)
	}
	policytest.Refused(t, r.Try("synthesizer", answer(request, goodAnswer())), events.Late, "")
}

func TestABadAnswerIsSentBackOnce(t *testing.T) {
	for problem, spoil := range map[string]func(*synthesis.Answer){
		"not word for word":       func(a *synthesis.Answer) { a.KeyQuotes[0].Quote = "Users get three files." },
		"what pm wrote":           func(a *synthesis.Answer) { a.KeyQuotes[0].Judge = "pm" },
		`is from "nobody"`:        func(a *synthesis.Answer) { a.KeyQuotes[0].Judge = "nobody" },
		`cites "security"`:        func(a *synthesis.Answer) { a.WhatIsConcerning[0].Cites[0].Judge = "security" },
		"finding 1 of backend":    func(a *synthesis.Answer) { a.WhatIsConcerning[0].Cites[0].Index = new(1) },
		"at least one citation":   func(a *synthesis.Answer) { a.WhatIsConcerning[0].Cites = nil },
		"has 0 bullets":           func(a *synthesis.Answer) { a.WhatIsConcerning = nil },
		"outcome must be blocked": func(a *synthesis.Answer) { a.Outcome = synthesis.Approved },
		`outcome is "cancelled"`:  func(a *synthesis.Answer) { a.Outcome = events.OutcomeCancelled },
		"from 0 to 4 here":        func(a *synthesis.Answer) { a.Score = new(4.5) },
		"half steps":              func(a *synthesis.Answer) { a.Score = new(3.2) },
		"score must be":           func(a *synthesis.Answer) { a.Score = nil },
		"summary is empty":        func(a *synthesis.Answer) { a.ExecutiveSummary = " " },
	} {
		bad := goodAnswer()
		spoil(bad)
		for _, last := range []*synthesis.Answer{goodAnswer(), bad} {
			r := consult(t, "critical")
			first := waiting(t, r)
			r.Send("synthesizer", answer(first, bad))
			second := waiting(t, r)
			if second.Request == first.Request || !strings.Contains(second.Problem, problem) {
				t.Errorf("%s: sent back with %q", problem, second.Problem)
			}
			policytest.Refused(t, r.Try("synthesizer", answer(first, goodAnswer())), events.Late, "not waiting")
			r.Send("synthesizer", answer(second, last))
			d, detail := policytest.Decide[synthesis.Detail](r)
			if fellBack := strings.Contains(d.Reason, "built-in rules decided"); d.Outcome != synthesis.Blocked || fellBack != (last == bad) || detail.Synthesized == fellBack {
				t.Errorf("%s: got %s, because %q", problem, d.Outcome, d.Reason)
			}
		}
	}
}

func TestTheRulesDecideWhenTheSynthesizerDoesNot(t *testing.T) {
	for name, c := range map[string]struct {
		answers  []events.Answer
		fallback string
	}{
		"silence":              {nil, "did not answer within 5m"},
		"an error and silence": {[]events.Answer{{Error: "overloaded"}}, "did not answer within 5m"},
		"two errors":           {[]events.Answer{{Error: "overloaded"}, {Error: "refused"}}, "failed twice (the synthesizer could not answer: refused)"},
		"nothing and nonsense": {[]events.Answer{{}, {Synthesis: json.RawMessage(`[1]`)}}, "synthesis must be an object"},
	} {
		r := consult(t, "high")
		request := waiting(t, r)
		for _, a := range c.answers {
			a.Request = waiting(t, r).Request
			r.Send("synthesizer", &a)
		}
		d, detail := policytest.Decide[synthesis.Detail](r)
		if d.Outcome != synthesis.ConditionalApproval || detail.Synthesized || !strings.Contains(detail.Fallback, c.fallback) || !strings.Contains(d.Reason, detail.Fallback) {
			t.Errorf("%s: got %s, because %q", name, d.Outcome, d.Reason)
		}
		if waited := d.DecidedAt.Sub(d.OpenedAt); len(c.answers) < 2 && waited != 15*time.Minute {
			t.Errorf("%s: decided after %v, want the review's 10 minutes and the request's 5", name, waited)
		}
		policytest.Refused(t, r.Try("synthesizer", answer(request, goodAnswer())), events.Late, "")
	}
}

func TestTheSynthesizerCannotRescueAReview(t *testing.T) {
	for _, given := range []votes{{"pm": "", "architect": ""}, {"peer": "", "peer2": "", "backend": ""}} {
		r := newCommittee(t, `, "synthesizer": true`, "", given)
		if r.Expire(); r.Status().Decision == nil || r.Status().Decision.Outcome != events.OutcomeNoDecision {
			t.Errorf("%v: got %+v", given, r.Status())
		}
	}
	r := consult(t, "high")
	waiting(t, r)
	r.Send(events.SenderPipeline, &events.Cancelled{Reason: "superseded"})
	if d, detail := policytest.Decide[synthesis.Detail](r); d.Outcome != events.OutcomeCancelled || detail.Score != nil {
		t.Errorf("got %s with the score %v", d.Outcome, detail.Score)
	}
}

func TestAnswerSchemaDescribesAnAnswer(t *testing.T) {
	source, err := jsonschema.UnmarshalJSON(bytes.NewReader(synthesis.AnswerSchema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("answer.json", source); err != nil {
		t.Fatal(err)
	}
	data := answer(&events.Request{}, goodAnswer()).Synthesis
	if err := compiler.MustCompile("answer.json").Validate(*policytest.Parse[any](t, string(data))); err != nil {
		t.Error(err)
	}
}
