package importer

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// addReviewFile reads an object that has the data of an opened event, and the members review, verdicts and answers.
func (c *collector) addReviewFile(o object) error {
	review := &Review{ID: o.Get("review").Text(), Place: o.place, Described: true}
	if o.Get("review").IsObject() || o.Get("review").IsArray() {
		return o.place.Errorf("review must be the review's id, as text")
	}
	review.Named = review.ID != ""
	if !review.Named {
		review.ID = cmp.Or(o.place.stem(), "review")
		if o.place.Line > 1 {
			review.ID += ":" + strconv.Itoa(o.place.Line)
		}
	}
	if err := review.addLists(o); err != nil {
		return err
	}
	if err := review.Opened.UnmarshalJSON(o.JSON()); err != nil {
		return o.place.Errorf("%w", err)
	}
	if o.Has("parsedProposal") {
		review.describeProposal(o.Get("parsedProposal"))
	}
	if !review.Named || o.Has("parsedProposal") {
		review.implyPanelSeats()
	}
	c.complete(review)
	return nil
}

// addProposal reads a panel's verdicts together with the proposal that they are about.
func (c *collector) addProposal(o object) error {
	about := o.Get("parsedProposal")
	d, err := c.draftAbout("proposal "+about.Get("title").Text(), policyPanel, o.place)
	if err != nil {
		return err
	}
	if err := d.Opened.UnmarshalJSON(o.JSON()); err != nil {
		return o.place.Errorf("%w", err)
	}
	d.Place = o.place
	d.describeProposal(about)
	return d.addLists(o)
}

func (r *Review) describeProposal(about *jsondoc.Node) {
	r.Opened.Title = cmp.Or(r.Opened.Title, strings.TrimSpace(about.Get("title").Text()))
	if r.Opened.Context == nil && about != nil {
		r.Opened.Context = jsondoc.Object().Set("proposal", about).JSON()
	}
}

// addLists takes the verdicts and the answers out of an object.
func (r *Review) addLists(o object) error {
	for i, element := range o.Get("verdicts").Elements() {
		message, err := verdictMessage(object{element, o.place.element("verdicts", i)}, "")
		if err != nil {
			return err
		}
		r.Messages = append(r.Messages, message)
	}
	for i, element := range o.Get("answers").Elements() {
		place := o.place.element("answers", i)
		answer := new(events.Answer)
		if err := answer.UnmarshalJSON(element.JSON()); err != nil {
			return place.Errorf("%w", err)
		}
		r.Messages = append(r.Messages, Message{Place: place, Sender: events.Fold(element.Get("role").Text()), Data: answer})
	}
	o.Set("verdicts", nil).Set("answers", nil)
	return nil
}
