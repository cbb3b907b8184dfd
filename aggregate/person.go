package aggregate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// PersonItem is the id of the one item in a last stage's request to a person.
const PersonItem = "verdict"

// PersonSeat is the name of that person's seat. No judge can have it, so no verdict can fill it.
const PersonSeat = string(events.RoleUser)

const maxChoices = 100

// Overruler is implemented by the rules of a Stager, so that a person can be the last stage. Its Hearing has no seat for the person.
type Overruler interface {
	// Choices returns the words that the person may answer with, unless the stage lists its own.
	Choices(Hearing) []string
	// Overrule returns a ruling that makes the person's choice the result. choices are all the words that were offered.
	Overrule(h Hearing, choice string, choices []string) Ruling
}

// personStage is the consultation of a person. They answer as the role "user",
// so the inbox, the HTTP API and Slack check who they are as for any other request.
type personStage struct {
	review   *Review
	rules    Overruler
	question Question
	doubt    string
	settled  bool
}

func (s *step) askPerson(doubt string) {
	r := s.review
	stage := r.stages.person
	rules := r.rules.(Overruler) //nolint:forcetypeassert // Stager requires it, and a panic ends only this review.
	choices := lists.AppendNew(nil, lists.Map(stage.Choices, events.Fold)...)
	if len(choices) == 0 {
		choices = rules.Choices(r.hearing())
	}
	person := &personStage{review: r, rules: rules, doubt: doubt, question: Question{
		Role: events.RoleUser, Items: []events.RequestItem{r.personItem(doubt)}, Choices: choices, Timeout: time.Duration(stage.Timeout),
	}}
	if r.opened.Context == nil && len(r.opened.Items) > 0 {
		person.question.Context, _ = json.Marshal(r.opened.Items) // They were read from JSON, so this cannot fail.
	}
	r.seats = append(r.seats, Seat{Judge: PersonSeat, Status: events.Missing})
	r.stages.personAsked = true
	r.consultation = person
	s.startDialogue(Consulting, person)
}

func (r *Review) personItem(doubt string) events.RequestItem {
	const longestReasoning = 2000
	fields, _ := json.Marshal(map[string]string{"title": doubt}) // Text can always be written.
	item := events.RequestItem{Item: events.Item{ID: PersonItem, Fields: fields}}
	for _, judge := range r.judges() {
		vote := events.Vote{Judge: judge.Judge, Verdict: cmp.Or(judge.Verdict, string(judge.Status)), Reasoning: prose.Clip(judge.Summary, longestReasoning)}
		item.Votes = append(item.Votes, vote)
	}
	return item
}

func (p *personStage) seat() *Seat { return &p.review.seats[len(p.review.seats)-1] }

func (p *personStage) Next() *Question {
	if p.settled {
		return nil
	}
	return &p.question
}

func (p *personStage) Answer(a *events.Answer) (bool, error) {
	choice := a.Items[PersonItem]
	switch {
	case a.Error != "":
		*p.seat() = Seat{Judge: PersonSeat, Status: events.Failed, Heard: true, Verdict: &events.Verdict{Verdict: events.VerdictFailed, Reasoning: a.Error}}
	case len(a.Items) != 1 || !slices.Contains(p.question.Choices, choice.Choice):
		return false, events.Invalid.Errorf("the request has one item, %q; answer it with %s", PersonItem, prose.Choices(p.question.Choices))
	default:
		reasoning := strings.TrimSpace("Answered by " + cmp.Or(a.By, "a person") + ". " + choice.Reasoning)
		*p.seat() = Seat{Judge: PersonSeat, Status: events.Counted, Heard: true, Word: choice.Choice, Verdict: &events.Verdict{Verdict: choice.Choice, Reasoning: reasoning}}
	}
	p.settled = true
	return true, nil
}

func (p *personStage) Expire() {
	p.settled = true
	p.review.trigger = events.TriggerTimeout
}

func (p *personStage) Ruling() Ruling {
	if seat := p.seat(); seat.Voted() {
		return p.rules.Overrule(p.review.hearing(), seat.Word, p.question.Choices)
	}
	return p.review.leftOpen(p.doubt + " A person was asked, and gave no answer.")
}
