package importer

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// verdictOf reads an object as one judge's verdict. It returns nil if the object is in another format.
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

// voteAsVerdict lets a line about an item say "vote", as a vote table does, in place of "verdict".
func voteAsVerdict(line object) {
	if line.Has("vote") && !line.Has("verdict") {
		line.Set("verdict", line.Get("vote"))
	}
}

func readVerdict(o object) (*events.Verdict, error) {
	v, err := reply.ReadJSON(o.Node)
	if err != nil {
		return nil, o.place.Errorf("%w", err)
	}
	return v, nil
}

// verdictMessage reads a verdict whose judge is fallback unless it names one.
func verdictMessage(o object, fallback string) (Message, error) {
	v, err := readVerdict(o)
	if err != nil {
		return Message{}, err
	}
	v.Judge = cmp.Or(v.Judge, strings.TrimSpace(fallback))
	if v.Judge == "" {
		return Message{}, o.place.Errorf(`the verdict does not say whose it is; add "judge" to it, or put it in a file named after the judge`)
	}
	return Message{Place: o.place, Sender: v.Judge, Data: v, event: &events.Event{Type: events.TypeVerdict, Data: o.JSON()}}, nil
}

// addVerdict reads a bare verdict or a vote file. A verdict that names its review or its item
// joins the other verdicts with the same name.
func (c *collector) addVerdict(k kind, o object) error {
	policy := ""
	id := cmp.Or(o.Get("review").Text(), strings.TrimSpace(o.Get("item").Text()))
	if k == voteFile {
		policy = policyTriage
		id = ""
		o = votesAsVerdict(o)
	} else if o.Has("item") {
		voteAsVerdict(o)
	}
	message, err := verdictMessage(o, cmp.Or(c.Judge, o.place.stem()))
	if id != "" && len(id) <= events.MaxNameBytes {
		review := c.named(id, o.place)
		review.Messages = append(review.Messages, message)
		review.broken = review.broken || err != nil
		return err
	}
	if err != nil {
		return err
	}
	return c.addMessage(policy, message)
}

// addMarkdown adds a verdict that was not written as JSON.
func (c *collector) addMarkdown(v *events.Verdict, place Place) error {
	v.Judge = cmp.Or(c.Judge, place.stem(), v.Judge)
	if v.Judge == "" {
		return place.Errorf("the verdict does not say whose it is; add a **Judge:** line, give --judge, or put it in a file named after the judge")
	}
	return c.addMessage("", Message{Place: place.at(0), Sender: v.Judge, Data: v})
}

func (c *collector) addMessage(policy string, message Message) error {
	d, err := c.draft(policy, message.Place)
	if err == nil {
		d.Messages = append(d.Messages, message)
	}
	return err
}
