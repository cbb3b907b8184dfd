package importer

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"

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

// object returns the one JSON object in a file. want describes that object for an error.
func (o Options) object(name, want string) (only object, err error) {
	err = o.withFile(name, func(in *bufio.Reader, place Place) error {
		c, err := sniff(in, place)
		if err != nil {
			return err
		}
		only, err = c.onlyObject(place, want)
		return err
	})
	return only, err
}

// onlyObject returns the one JSON object that the content must have. Prose after it is ignored.
func (c content) onlyObject(place Place, want string) (object, error) {
	var only object
	if c.objects != nil {
		for o, err := range c.objects {
			switch {
			case errors.Is(err, errStray) && only.Node != nil:
			case err != nil:
				return object{}, err
			case only.Node != nil:
				return object{}, o.place.Errorf("this is a second JSON object; give only %s", want)
			default:
				only = o
			}
		}
	}
	if only.Node == nil {
		return only, place.Errorf("there is no JSON object in it; give %s", want)
	}
	return only, nil
}
