package httpapi

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/events"
)

func (a *API) eraseReview(c *call) error {
	erasure := events.Erasure{Review: c.id, Reason: c.query.Get("reason"), AllAttempts: c.word("attempts", "all") != ""}
	erasure.Expired = c.word("expired", "true", "false") == "true"
	var err error
	erasure.By, err = c.eraser()
	if err := cmp.Or(c.queryErr, err); err != nil {
		return err
	}
	erased, err := a.client.Erase(c.ctx, c.pipeline, erasure)
	return c.reply(events.ErasureReply{Erased: erased}, err)
}

// eraser returns who erases. A token that is not a person's may name anyone, so its own name is recorded too.
func (c *call) eraser() (string, error) {
	by := cmp.Or(strings.TrimSpace(c.query.Get("by")), c.token.Person, c.token.Name)
	switch {
	case by == "":
		return "", badRequest("by is missing; name the person who does this with ?by=NAME")
	case c.token.Person != "":
		return c.token.Person, c.checkPerson(by)
	case c.token.Name == "" || by == c.token.Name:
		return by, nil
	}
	return by + " (token " + c.token.Name + ")", nil
}
