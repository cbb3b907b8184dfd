package importer

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// ParseVerdict reads one verdict from what a judge printed: a verdict or votes
// on items as JSON, bare or in a code fence with prose around it, or the
// Markdown layout. name is what errors call the output. The verdict's Judge is
// empty unless the output names one.
func ParseVerdict(name, _ string, output []byte) (*events.Verdict, error) {
	place := Place{File: name}
	c, err := sniff(decode(bytes.NewReader(output)), place)
	switch {
	case err != nil && !errors.Is(err, errUnknown):
		return nil, err
	case c.markdown != nil:
		return parseMarkdown(*c.markdown)
	case c.objects != nil:
		return onlyVerdict(c, place)
	}
	return nil, noVerdict(place)
}

func noVerdict(place Place) error {
	return place.Errorf(`there is no verdict in it; give a JSON object such as {"verdict": "approve", "reasoning": "…"}, or Markdown with a **Verdict:** line`)
}

// onlyVerdict passes over the other JSON that a judge may quote, but not over a second verdict.
func onlyVerdict(c content, place Place) (*events.Verdict, error) {
	var only *events.Verdict
	var unreadable error
	for o, err := range c.objects {
		if err != nil {
			if unreadable == nil && !errors.Is(err, errStray) {
				unreadable = err
			}
			continue
		}
		v, err := verdictOf(o)
		switch {
		case err != nil:
			return nil, err
		case v != nil && only != nil:
			return nil, o.place.Errorf("this is a second verdict; give one")
		case v != nil:
			only = v
		}
	}
	if only == nil || unreadable != nil {
		return nil, cmp.Or(unreadable, noVerdict(place))
	}
	return only, nil
}

// verdictOf returns nil for an object in a format that is not one judge's verdict.
func verdictOf(o object) (*events.Verdict, error) {
	switch kindOf(o.Node) {
	case verdict:
		return readVerdict(o)
	case voteFile:
		return readVerdict(votesAsVerdict(o))
	case solutionScores:
		return readScores(o)
	default:
		return nil, nil
	}
}

func votesAsVerdict(o object) object {
	return object{jsondoc.Object().Set("items", o.Node), o.place}
}

// voteAsVerdict lets a line about an item use a vote table's word.
func voteAsVerdict(line object) {
	if line.Has("vote") && !line.Has("verdict") {
		line.Set("verdict", line.Get("vote"))
	}
}

// readVerdict also brings a committee's spellings, which a verdict event lacks, into the object.
func readVerdict(o object) (*events.Verdict, error) {
	if !o.IsObject() {
		return nil, o.place.Errorf(`a verdict must be an object such as {"judge": "…", "verdict": "approve"}`)
	}
	if model := o.Get("model_used"); model.Text() != "" && o.Get("model") == nil {
		o.Set("model", model)
	}
	for _, finding := range o.Get("findings").Elements() {
		if location := finding.Get("location").Text(); location != "" && finding.Get("path") == nil && !finding.Get("evidence").IsObject() {
			file, line := splitLocation(location)
			finding.Set("evidence", jsondoc.Object().SetText("path", file).SetText("line_start", line))
		}
	}
	v := new(events.Verdict)
	if err := v.UnmarshalJSON(o.JSON()); err != nil {
		return nil, o.place.Errorf("%w", err)
	}
	return v, nil
}

var fileAndLine = regexp.MustCompile(`(?i)^(.+?)(?::\s*L?|#L|,? \(?lines? )(\d{1,9})\b`)

// splitLocation reads "src/train.py:20-22" and its like. Of several places it takes the first.
func splitLocation(location string) (file, line string) {
	location = strings.Trim(location, " `")
	if found := fileAndLine.FindStringSubmatch(location); found != nil {
		return found[1], found[2]
	}
	return location, ""
}

// verdictMessage reads a verdict whose judge is fallback unless it names one.
func verdictMessage(o object, fallback string) (Message, error) {
	v, err := readVerdict(o)
	if err != nil {
		return Message{}, err
	}
	message, err := judged(v, fallback, o.place)
	message.event = &events.Event{Type: events.TypeVerdict, Data: o.JSON()}
	return message, err
}

func judged(v *events.Verdict, fallback string, place Place) (Message, error) {
	if v.Judge = cmp.Or(v.Judge, strings.TrimSpace(fallback)); v.Judge == "" {
		return Message{}, place.Errorf(`the verdict does not say whose it is; add "judge" to it, or put it in a file named after the judge`)
	}
	return Message{Place: place, Sender: v.Judge, Data: v}, nil
}

// addVerdict reads a bare verdict or a vote file. One that names its review, or its item as a batch's
// lines do, joins the others that name it.
func (c *collector) addVerdict(k kind, o object) error {
	policy, id := "", cmp.Or(o.Get("review").Text(), strings.TrimSpace(o.Get("item").Text()))
	if k == voteFile {
		policy, id, o = policyTriage, "", votesAsVerdict(o)
	} else if o.Has("item") {
		voteAsVerdict(o)
	}
	message, err := verdictMessage(o, cmp.Or(c.Judge, o.place.stem()))
	if id != "" && len(id) <= events.MaxNameBytes {
		review := c.named(id, o.place)
		review.Messages, review.broken = append(review.Messages, message), review.broken || err != nil
		return err
	}
	if err != nil {
		return err
	}
	return c.addMessage(policy, message)
}

func (c *collector) addMarkdown(b block) error {
	v, err := parseMarkdown(b)
	if err != nil {
		return err
	}
	v.Judge = cmp.Or(c.Judge, b.place.stem(), v.Judge)
	if v.Judge == "" {
		return b.place.Errorf("the verdict does not say whose it is; add a **Judge:** line, or put it in a file named after the judge")
	}
	return c.addMessage("", Message{Place: b.place.at(0), Sender: v.Judge, Data: v})
}

func (c *collector) addMessage(policy string, message Message) error {
	d, err := c.draft(policy, message.Place)
	if err == nil {
		d.Messages = append(d.Messages, message)
	}
	return err
}
