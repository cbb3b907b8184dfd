package audit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Change is the settings to try in place of those that each review had.
type Change struct {
	settings events.Settings
	params   members
	without  []string
	// setsRule says that the rule in settings, even if empty, takes the place of each review's.
	setsRule bool
}

type members = map[string]jsontext.Value

var changeable = []string{"close", "judges", "params", "quorum", "require", "rule", "size", "timeout", "without"}

// ReadChange reads settings in the form that an opened event uses, plus "without" for judges to leave out. An object
// with none of those members is read as params.
func ReadChange(text []byte) (*Change, error) {
	var given members
	if err := json.Unmarshal(text, &given); err != nil {
		if _, syntax := errors.AsType[*jsontext.SyntacticError](err); syntax {
			line, problem := jsondoc.Explain(text, err)
			return nil, fmt.Errorf("line %d: %s", line, problem)
		}
	}
	if len(given) == 0 {
		return nil, errors.New(`it names no setting; give a JSON object such as {"quorum": 4} or {"without": ["Skeptic"]}`)
	}
	if given["policy"] != nil {
		return nil, errors.New("policy cannot be changed, since verdicts are written for one; leave it out")
	}
	c := &Change{}
	if !slices.ContainsFunc(changeable, func(name string) bool { return given[name] != nil }) {
		c.params = given
		return c, nil
	}
	for _, name := range lists.SortedKeys(given) {
		if !slices.Contains(changeable, name) {
			return nil, fmt.Errorf("%.40q is not a setting; those are %s, and a policy's own go under params", name, strings.Join(changeable, ", "))
		}
	}
	if err := c.settings.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	c.setsRule = given["rule"] != nil
	if err := aggregate.CheckRule(c.settings.Rule); err != nil {
		return nil, err
	}
	if c.settings.Params != nil && json.Unmarshal(c.settings.Params, &c.params) != nil {
		return nil, errors.New(`params must be an object, such as {"veto": ["Skeptic"]}`)
	}
	if raw := given["without"]; raw.Kind() == '"' {
		given["without"] = slices.Concat([]byte("["), raw, []byte("]"))
	}
	if raw := given["without"]; raw != nil && json.Unmarshal(raw, &c.without) != nil {
		return nil, errors.New(`without must list judges' names, such as ["Skeptic"]`)
	}
	return c, nil
}

func (c *Change) drops(judge string) bool {
	return slices.ContainsFunc(c.without, func(name string) bool { return events.Fold(name) == events.Fold(judge) })
}

// apply returns a review's settings, which have their defaults filled in, with the change made. dropped is how many unnamed seats to remove.
func (c *Change) apply(s events.Settings, dropped int) events.Settings {
	seats := cmp.Or(len(s.Judges), s.Size)
	if over := c.settings; len(over.Judges) > 0 || over.Size > 0 {
		s.Judges = over.Judges
		s.Size = over.Size
	} else if s.Size > 0 {
		s.Size = max(s.Size-dropped, 1)
	}
	if c.settings.Require != nil {
		s.Require = c.settings.Require
	}
	s.Require = slices.DeleteFunc(slices.Clone(s.Require), c.drops)
	// A review keeps one seat, or it would be given the policy's default ones.
	if left := slices.DeleteFunc(slices.Clone(s.Judges), c.drops); len(left) > 0 {
		s.Judges = left
	}
	// A quorum that was the default majority is worked out again for the new number of seats.
	if s.Quorum == seats/2+1 {
		s.Quorum = 0
	}
	s.Quorum = cmp.Or(c.settings.Quorum, min(s.Quorum, cmp.Or(len(s.Judges), s.Size)))
	s.Close = cmp.Or(c.settings.Close, s.Close)
	s.Timeout = cmp.Or(c.settings.Timeout, s.Timeout)
	s.Params = c.applyParams(s.Params)
	if c.setsRule {
		s.Rule = c.settings.Rule
	}
	return s
}

// applyParams replaces the recorded params member by member, and null removes one. If the change sets a method, only
// pass and threshold are kept from the recorded params, because the others belong to the old method.
func (c *Change) applyParams(recorded []byte) []byte {
	var params members
	if json.Unmarshal(recorded, &params, tolerant) != nil || params == nil {
		params = members{}
	}
	if c.params["method"] != nil {
		maps.DeleteFunc(params, func(name string, _ jsontext.Value) bool { return name != "pass" && name != "threshold" })
	}
	maps.Copy(params, c.params)
	maps.DeleteFunc(params, func(_ string, value jsontext.Value) bool { return value.Kind() == 'n' })
	var veto []string
	if json.Unmarshal(params["veto"], &veto) == nil {
		params["veto"], _ = json.Marshal(slices.DeleteFunc(veto, c.drops))
	}
	var stages members
	if json.Unmarshal(params["stages"], &stages) == nil {
		maps.DeleteFunc(stages, func(judge string, _ jsontext.Value) bool { return c.drops(judge) })
		params["stages"], _ = json.Marshal(stages)
	}
	c.dropFromStages(params)
	if len(params) == 0 {
		return nil
	}
	text, _ := json.Marshal(params, tolerant) // cannot fail: every part was read from JSON
	return text
}

// dropFromStages removes the dropped judges from params.stages, because a stage that names a judge gives it a seat. A
// stage that is left empty is removed too, along with its calibration curve.
func (c *Change) dropFromStages(params members) {
	var stages []aggregate.Stage
	if aggregate.ReadFields("stages", []byte(params["stages"]), &stages) != nil {
		return
	}
	var curves []jsontext.Value
	_ = json.Unmarshal(params["calibration"], &curves) // without curves there are none to remove
	for i, stage := range slices.Backward(stages) {
		if !slices.ContainsFunc(stage.Judges, c.drops) {
			continue
		}
		stages[i].Judges = slices.DeleteFunc(stage.Judges, c.drops)
		if len(stages[i].Judges) == 0 && len(stages) > 1 {
			stages = slices.Delete(stages, i, i+1)
			if len(curves) > max(i, 1) {
				curves = slices.Delete(curves, i, i+1)
				params["calibration"], _ = json.Marshal(curves)
			}
		}
		params["stages"], _ = json.Marshal(stages)
	}
}
