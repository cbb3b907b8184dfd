package httpapi

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/config"
)

// sender returns the sender of an event, or an error if the caller may not send it. On NATS, the subject and its
// permissions do this job.
func (a *API) sender(c *call, review string, data events.Data) (sender string, err error) {
	switch data := data.(type) {
	case *events.Override:
		return c.authority(data.By)
	case *events.Dismissal:
		return c.authority(data.By)
	}
	if err := c.need(config.Write); err != nil {
		return "", err
	}
	given := strings.TrimSpace(c.query.Get("sender"))
	bound := c.token.Sender
	switch data := data.(type) {
	case *events.Verdict:
		sender = cmp.Or(data.Judge, given, bound)
		if sender == "" {
			return "", events.Invalid.Errorf(`the verdict names no judge; add "judge" to it, or ?sender=NAME to the URL`)
		}
		err = events.CheckJudge(sender)
	case *events.Answer:
		sender = events.Fold(cmp.Or(given, bound))
		if sender == "" {
			sender, err = a.askedRole(c, review)
		}
		if err == nil {
			err = a.checkAnswer(c, events.Role(sender), data)
		}
	default:
		sender = events.SenderPipeline
	}
	switch {
	case bound != "" && events.Fold(bound) != events.Fold(sender):
		return "", forbidden("the token %s sends only as %s, and this event is from %.200q", c.token.Name, bound, sender)
	case err == nil && given != "" && events.Fold(given) != events.Fold(sender):
		return "", events.WrongSubject.Errorf("the parameter sender is %.200q, but the event is from %.200q; leave the parameter out", given, sender)
	}
	return sender, err
}

// authority returns the sender of an override or a dismissal. It needs the access override, so that no judge's or pipeline's token can overrule a gate.
func (c *call) authority(by string) (string, error) {
	if err := c.need(config.Override); err != nil {
		return "", err
	}
	by = cmp.Or(strings.TrimSpace(by), c.token.Person)
	if by == "" {
		return "", events.Invalid.Errorf(`by is missing; name the person who does this`)
	}
	return events.AuthoritySender(by), c.checkPerson(by)
}

func (a *API) askedRole(c *call, review string) (string, error) {
	status, err := a.reader.Show(c.ctx, c.pipeline, review)
	if err != nil {
		return "", err
	}
	if status.Request == nil {
		return "", events.Late.Errorf("the review is waiting for no answer; the request has been answered, or its time is up")
	}
	return string(status.Request.Role), nil
}

// checkAnswer checks an answer against the configured people. An agent's token, which has a role but no person, is exempt.
func (a *API) checkAnswer(c *call, role events.Role, answer *events.Answer) error {
	if !role.Valid() && c.token.Sender != "" {
		return forbidden("the token %s sends only as %s, which is not a role, so it cannot answer", c.token.Name, c.token.Sender)
	}
	if !role.Valid() {
		return events.WrongSubject.Errorf("the parameter sender is %.200q; give the role that was asked, such as user or owner", role)
	}
	if err := c.checkPerson(answer.By); err != nil || c.token.Sender != "" && c.token.Person == "" {
		return err
	}
	return a.inbox.People.Check(answer.By, c.pipeline, role)
}

func (c *call) checkPerson(by string) error {
	if person := c.token.Person; person != "" && events.Fold(by) != events.Fold(person) {
		return forbidden(`the token %s acts only for %s; set "by" to that name`, c.token.Name, person)
	}
	return nil
}
