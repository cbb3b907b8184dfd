package aggregate

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

func (s *step) startDialogue(phase Phase, dialogue Dialogue) {
	s.review.phase = phase
	s.review.dialogue = dialogue
	s.ask()
}

// ask sends the dialogue's next request, or ends the dialogue.
func (s *step) ask() {
	r := s.review
	question := r.dialogue.Next()
	switch {
	case question != nil:
		// The timeout starts only when the log shows that the request was sent, so that an outage cannot use it up.
		r.due = time.Time{}
		r.requestTimeout = min(cmp.Or(question.Timeout, time.Duration(r.settings.Timeout)), events.MaxTimeout)
		question.Timeout = r.requestTimeout
		r.request = s.request(question)
	case r.phase == Consulting:
		s.decide(r.consultation.Ruling())
	default:
		closed := r.closedEvent()
		if closed.Gate != r.decision.Gate && r.decision.Gate != events.GateNone {
			r.followUpGate = closed.Gate
		}
		s.emit("closed", closed)
		r.end()
	}
}

// askJudges tells agents that there is something to judge. Verdicts answer it.
func (s *step) askJudges() *events.Request {
	r := s.review
	question := &Question{Role: events.RoleJudge, Timeout: time.Duration(r.settings.Timeout)}
	question.Items = lists.Map(r.opened.Items, func(item events.Item) events.RequestItem { return events.RequestItem{Item: item} })
	request := s.request(question)
	// The next stage changes the review's quorum, so the request has a copy.
	request.Settings = new(r.settings)
	request.Heard = r.seatNames(func(seat Seat) bool { return seat.Heard })
	if r.stages != nil {
		request.Judges = r.awaited()
		request.Timeout = events.Duration(r.stageTimeout(s.in.Time))
	}
	return request
}

func (s *step) request(q *Question) *events.Request {
	r := s.review
	r.requests++
	name := "request-" + strconv.Itoa(r.requests)
	request := &events.Request{
		Request: r.outputID(name), Role: q.Role, Pipeline: r.key.Pipeline, Review: r.key.Review, Title: r.title,
		Items: q.Items, Choices: q.Choices, Context: q.Context, Problem: q.Problem, Timeout: events.Duration(q.Timeout), Stage: r.stage(),
	}
	if request.Context == nil {
		request.Context = r.opened.Context
	}
	s.emit(name, request)
	return request
}

func (s *step) answer(a *events.Answer) error {
	r := s.review
	role := events.Role(events.Fold(s.in.Sender))
	switch {
	case role == events.RoleJudge:
		return events.Invalid.Errorf("a judge answers with a %s under its own name", events.TypeVerdict)
	case a.Request == "":
		return events.Invalid.Errorf("request is missing; give the id of the request that this answers")
	case r.request == nil || a.Request != r.request.Request && strings.HasPrefix(a.Request, r.attempt):
		return events.Late.Errorf("request %.200q is not waiting for an answer; `gavel inbox` lists those that are", a.Request)
	case a.Request != r.request.Request:
		return events.Invalid.Errorf("request %.200q is not one of this review's; it is waiting on %s", a.Request, r.request.Request)
	case role != r.request.Role:
		return events.WrongSubject.Errorf("the request is for the role %s, but the subject's sender is %s", r.request.Role, role)
	}
	settled, err := r.dialogue.Answer(a)
	if err != nil {
		return err
	}
	s.accept()
	r.answers = append(r.answers, a)
	if settled {
		s.ask()
	}
	return nil
}

// closedEvent returns the follow-ups as they stand. Once they are over, that is the review's closed event.
func (r *Review) closedEvent() *events.Closed {
	closed := r.followUp.Standing()
	closed.Pipeline = r.key.Pipeline
	closed.Review = r.key.Review
	closed.Title = r.title
	closed.Usage = r.usage()
	closed.Rule = r.decision.Rule
	if closed.Gate == events.GatePass && closed.Rule != nil && !closed.Rule.Holds {
		closed.Gate = events.GateFail
	}
	return &closed
}
