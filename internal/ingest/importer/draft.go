package importer

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// The policies that the file formats imply.
const (
	policyPanel       = "panel"
	policyTriage      = "triage"
	policySynthesis   = "synthesis"
	policyArbitration = "arbitration"
	policyVote        = "vote"
)

// draft is a review that several files make together. It is complete only when all of them have been read.
type draft struct {
	*Review
	// policyPlace is the file whose format chose the policy.
	policyPlace Place
	// subject identifies the proposal or committee run that the draft is about.
	subject   string
	solutions solutions
}

// draft returns the review that a file in a policy's format belongs to. An empty policy fits any review.
func (c *collector) draft(policy string, place Place) (*draft, error) {
	if len(c.drafts) == 0 {
		c.startDraft(place)
	}
	d := c.drafts[len(c.drafts)-1]
	switch {
	case policy == "" || policy == d.Implied.Policy:
	case d.Implied.Policy == "":
		d.Implied.Policy = policy
		d.policyPlace = place
	default:
		return nil, place.Errorf("this is input for the %s policy, and %s is for %s; several paths make one review, so give them in separate commands",
			policy, d.policyPlace.File, d.Implied.Policy)
	}
	return d, nil
}

// draftAbout is like draft, for a file that says what is under review. A second subject starts a second review.
func (c *collector) draftAbout(subject, policy string, place Place) (*draft, error) {
	if n := len(c.drafts); n > 0 && c.drafts[n-1].subject != "" && c.drafts[n-1].subject != subject {
		c.startDraft(place)
	}
	d, err := c.draft(policy, place)
	if err == nil {
		d.subject = subject
		d.Described = true
	}
	return d, err
}

func (c *collector) startDraft(place Place) {
	d := &draft{Review: &Review{Place: place}}
	c.drafts = append(c.drafts, d)
	c.held = append(c.held, d.Review)
}

// name gives the review the id that a file has for it, unless an earlier file did.
func (d *draft) name(id string, place Place) {
	if !d.Named && id != "" {
		d.ID = id
		d.Named = true
		d.Place = place
	}
}

// finish completes the review once every file has been read. judge is as in Options.
func (d *draft) finish(judge string) error {
	if err := d.solutions.addTo(d.Review, judge); err != nil {
		return err
	}
	scanners := d.NameScansApart(nil)
	if d.Opened.Judges != nil {
		d.Opened.Judges = append(d.Opened.Judges, scanners...)
	}
	d.Implied.Policy = cmp.Or(d.Implied.Policy, impliedPolicy(d.Messages))
	d.implyPanelSeats()
	d.ID = cmp.Or(d.ID, d.fallbackID())
	return nil
}

// fallbackID names a review after its file, or after the folder of its files.
func (d *draft) fallbackID() string {
	id := d.Place.stem()
	if !d.Described && slices.ContainsFunc(d.Messages, func(m Message) bool { return m.Place.File != d.Place.File }) {
		id = path.Base(path.Dir(d.Place.File))
		if folder, err := filepath.Abs(path.Dir(d.Place.File)); err == nil {
			id = filepath.Base(folder)
		}
	}
	return wording.ClipWithin(cmp.Or(id, "review"), events.MaxNameBytes)
}

// impliedPolicy guesses the policy from the shape of the verdicts. It returns "" for a panel's verdicts, which suit other policies too.
func impliedPolicy(messages []Message) string {
	for _, m := range messages {
		v, ok := m.Data.(*events.Verdict)
		if !ok {
			continue
		}
		if v.Stage > 0 || v.Verdict == "concerns" {
			return policySynthesis
		}
		for _, item := range v.Items {
			if len(item.Scores) > 0 {
				return policyArbitration
			}
		}
		if len(v.Items) > 0 {
			return policyTriage
		}
	}
	return ""
}

// Personas are the usual seats of a panel.
var Personas = []string{"Pragmatist", "Purist", "Innovator", "Skeptic", "Optimizer"}

// implyPanelSeats seats the five personas when every judge is one of them, so that a report can name who is missing.
func (r *Review) implyPanelSeats() {
	judges := r.Judges()
	if r.Policy(events.Settings{}) == policyPanel && len(judges) > 0 && AllSeated(judges, Personas) {
		r.Implied.Judges = slices.Clone(Personas)
	}
}

// AllSeated reports whether each of the judges has one of the seats.
func AllSeated(judges, seats []string) bool {
	return !slices.ContainsFunc(judges, func(judge string) bool { return !Seated(judge, seats) })
}

// Seated reports whether the judge has one of the seats.
func Seated(judge string, seats []string) bool {
	return slices.ContainsFunc(seats, func(seat string) bool { return events.Fold(seat) == events.Fold(judge) })
}
