package demo

import (
	"encoding/json"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

const factChecks = "fact-checks"

// stagedParams ask two cheap judges, then an expensive one, and then a person. The calibration is made up.
const stagedParams = `{
	"pass": ["pass"],
	"calibration": [{"intercept": 0.2, "slope": 1.4}, {"intercept": 0.1, "slope": 1.2}],
	"stages": [{"judges": ["tiny", "small"], "confidence": 0.9}, {"judges": ["large"], "confidence": 0.75}, {"person": true, "timeout": "24h"}]
}`

// claim is an answer to fact-check. It has verdicts only for the stages that its review reaches.
type claim struct {
	id       string
	Question string `json:"question"`
	Reply    string `json:"reply"`
	verdicts []events.Verdict
}

var claims = []claim{
	{"refund-time", "How long does a refund take?", "Five to ten working days, to the card that you paid with.", []events.Verdict{
		{Judge: "tiny", Verdict: "pass", Reasoning: "It matches the refunds page."},
		{Judge: "small", Verdict: "pass", Reasoning: "Both the time and the method are right."},
	}},
	{"free-shipping", "Is shipping free?", "Yes, on every order.", []events.Verdict{
		{Judge: "tiny", Verdict: "pass", Reasoning: "The home page says that shipping is free."},
		{Judge: "small", Verdict: "fail", Reasoning: "It leaves out the least order."},
		{Judge: "large", Verdict: "fail", Reasoning: "Shipping is free only from $40."},
	}},
	{"gift-return", "Can I return a gift without the receipt?", "Yes. Bring it to any shop within 60 days, and you get store credit.", []events.Verdict{
		{Judge: "tiny", Verdict: "pass", Reasoning: "Gifts can be returned for credit."},
		{Judge: "small", Verdict: "fail", Reasoning: "The returns page says 30 days."},
		{Judge: "large", Verdict: "abstain", Reasoning: "One page says 30 days and another 60 for gifts. I cannot tell which is current."},
	}},
}

// factChecks plays three reviews, each of which stops at a different stage. The last waits for a person in the inbox.
func (p player) factChecks() error {
	settings := events.Settings{Policy: "vote", Timeout: events.Duration(time.Hour), Params: json.RawMessage(stagedParams)}
	admin := p.admin
	admin.By = "support-team"
	if _, err := admin.SetSettings(p.ctx, factChecks, aggregate.Pipeline{Settings: settings}, 0); err != nil {
		return err
	}
	for _, c := range claims {
		if err := p.factCheck(c); err != nil {
			return err
		}
	}
	return nil
}

func (p player) factCheck(c claim) error {
	context, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := p.Open(p.ctx, factChecks, c.id, events.Opened{Title: c.Question, Context: context}); err != nil {
		return err
	}
	for _, verdict := range c.verdicts {
		g := graderNamed(verdict.Judge)
		verdict.Usage = spent(2400, g.price, g.seconds)
		if err := p.vote(g.seconds/4, factChecks, c.id, verdict); err != nil {
			return err
		}
	}
	return nil
}
