package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// addRoster reads a committee run's seats and their stages. It also reads aims.md, if there is one two folders up.
func (c *collector) addRoster(o object) error {
	id := o.Get("review_id").Text()
	d, err := c.draftAbout("run "+cmp.Or(id, o.place.File), policySynthesis, o.place)
	if err != nil {
		return err
	}
	judges, stages, err := readCasting(o)
	if err != nil {
		return err
	}
	d.name(id, o.place)
	d.Opened.Judges = judges
	d.Opened.Title = o.Get("review_scope", "description").Text()
	d.Implied.Params, err = json.Marshal(map[string]map[string]int{"stages": stages})
	if err != nil {
		return err
	}
	context := jsondoc.Object().Set("roster", o.Node)
	if o.place.stem() != "" {
		aims, err := c.Text(path.Join(path.Dir(o.place.File), "..", "..", "aims.md"))
		if err == nil {
			context.SetText("aims", aims)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid) {
			return err
		}
	}
	d.Opened.Context = context.JSON()
	return nil
}

func readCasting(o object) (judges []string, stages map[string]int, err error) {
	stages = map[string]int{}
	for stage := 1; stage <= 3; stage++ {
		key := "stage_" + strconv.Itoa(stage)
		for i, entry := range o.Get("casting", key).Elements() {
			persona := strings.TrimSpace(cmp.Or(entry.Get("persona").Text(), entry.Text()))
			switch persona {
			case "":
				return nil, nil, o.place.element("casting."+key, i).Errorf(`the entry names nobody; give it a "persona"`)
			case "profiler", "aggregator": // they run the committee and give no verdict
			default:
				judges = append(judges, persona)
				stages[persona] = stage
			}
		}
	}
	if len(judges) == 0 {
		return nil, nil, o.place.Errorf("casting seats nobody; list personas under stage_1, stage_2 or stage_3")
	}
	return judges, stages, nil
}
