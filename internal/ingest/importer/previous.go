package importer

import (
	"cmp"
	"encoding/json"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// Previous reads the findings of an earlier decision, as --format json printed it or as its event.
func (o Options) Previous(name string) ([]events.Point, error) {
	const want = "one decision, as --format json prints it"
	only, err := o.object(name, want)
	if err != nil {
		return nil, err
	}
	decision := cmp.Or(only.Get("data"), only.Get("decision"), only.Node)
	if !decision.Has("findings") {
		return nil, only.place.Errorf("there are no findings in it; give %s", want)
	}
	var opened events.Opened
	if err := opened.UnmarshalJSON(jsondoc.Object().Set("previous", decision.Get("findings")).JSON()); err != nil {
		return nil, only.place.Errorf("%w", err)
	}
	return opened.Previous, nil
}

// Object reads a file that holds one JSON object, such as a policy's params.
func (o Options) Object(name string) (json.RawMessage, error) {
	only, err := o.object(name, "one JSON object")
	return only.JSON(), err
}
