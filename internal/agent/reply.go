package agent

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/agent/inbox"
	"github.com/gavel/gavel/internal/ingest/importer"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// ReadAnswer reads a reply, which must cover every item of the request. A synthesis, or the choice for a
// request's only item, need not be wrapped in an answer object.
func ReadAnswer(output []byte, request events.Request) (*events.Answer, error) {
	object, err := importer.ParseAnswer("the reply", output)
	if err != nil {
		return nil, err
	}
	reply.ReadExplanations(object)
	reply.ReadExplanations(object.Get("synthesis"))
	switch {
	case object.Get("error").Text() != "":
		return nil, errors.New(object.Get("error").Text())
	case request.Role == events.RoleSynthesizer:
		return &events.Answer{Synthesis: cmp.Or(object.Get("synthesis"), object).JSON()}, nil
	case object.Has("choice") && len(request.Items) == 1:
		object = jsondoc.Object().Set("items", jsondoc.Object().Set(request.Items[0].Item.ID, object))
	}
	answer := new(events.Answer)
	if err := answer.UnmarshalJSON(object.JSON()); err != nil {
		return nil, err
	}
	for id, choice := range answer.Items {
		choice.Choice = inbox.ChoiceWord(choice.Choice)
		answer.Items[id] = choice
	}
	return answer, checkCovers(answer.Items, request.Items)
}

// checkCovers refuses a reply that leaves out an item, which would leave its request waiting.
func checkCovers[T any](given map[string]T, asked []events.RequestItem) error {
	var missing []string
	for _, item := range asked {
		if _, ok := given[item.Item.ID]; !ok {
			missing = append(missing, item.Item.ID)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("the reply says nothing under items about %s", wording.Clip(strings.Join(missing, ", "), 500))
}
