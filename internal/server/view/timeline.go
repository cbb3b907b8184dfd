package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
	"github.com/gavel/gavel/internal/report"
	doc "github.com/gavel/gavel/internal/report/document"
)

// longestNote bounds a step's note, in characters. The whole text is in the event.
const longestNote = 500

// Step is one line of a review's timeline, such as "alice" "overrode the gate to pass".
type Step struct {
	// Sequence is the event's place in the log. It is 0 for the decision.
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
	Who      string    `json:"who"`
	Text     string    `json:"text"`
	Note     string    `json:"note"`
	Tone     doc.Tone  `json:"tone"`
}

func timelineOf(s *aggregate.Status) (steps []Step) {
	seats := map[string]*events.Judge{}
	for i := range s.Judges {
		seats[events.Fold(s.Judges[i].Judge)] = &s.Judges[i]
	}
	for _, m := range s.History {
		if m.Type == aggregate.TickToken {
			continue
		}
		step := Step{Sequence: m.Sequence, Time: m.Time, Who: senderName(m.Sender), Note: m.Note, Tone: Busy}
		seat := seats[events.Fold(m.Sender)]
		if seat != nil && m.Type == events.TypeVerdict {
			step.Who = seat.Judge
		}
		switch {
		case m.Effect != events.Accepted:
			step.describeIgnored(&m)
		case m.Type == events.TypeVerdict && seat != nil:
			step.describeVerdict(seat, seatState(s, seat))
		default:
			step.describeAccepted(&m, s)
		}
		step.Note = wording.Clip(step.Note, longestNote)
		steps = append(steps, step)
	}
	if s.Decision == nil {
		return steps
	}
	return withDecision(steps, s)
}

func senderName(sender string) string {
	if sender == events.SenderPipeline {
		return "The pipeline"
	}
	return cmp.Or(events.AuthorityName(sender), sender)
}

// describeIgnored describes an event that had no effect or was replaced. Its wording must never suggest that the event took effect.
func (step *Step) describeIgnored(m *aggregate.Moment) {
	what := cmp.Or(map[string]string{
		events.TypeOpened: "an opening", events.TypeVerdict: "a verdict", events.TypeAnswer: "an answer", events.TypeLabel: "a label",
		events.TypeCancelled: "a cancellation", events.TypeOverride: "an override", events.TypeDismissal: "a dismissal or a restore",
	}[m.Type], "an event")
	step.Tone = doc.Muted
	switch m.Effect {
	case events.Refused:
		step.Text = "sent " + what + ", which was refused"
		step.Tone = doc.Warning
	case events.Unneeded:
		step.Text = "sent " + what + ", which was not needed"
		step.Note = ""
	case events.Replaced:
		step.Text = "sent " + what + ", and later replaced it"
	default:
		step.Text = "sent " + what + " again, which changed nothing"
		step.Note = ""
	}
}

func (step *Step) describeVerdict(seat *events.Judge, state Badge) {
	step.Tone = state.Tone
	step.Text = "gave a verdict"
	if seat.Status != events.Counted {
		step.Text = strings.ToLower(state.Text)
		step.Note = ""
	}
}

func (step *Step) describeAccepted(m *aggregate.Moment, s *aggregate.Status) {
	switch data := m.Data.(type) {
	case *events.Override:
		step.Text = "overrode the gate to " + string(data.Gate)
		step.Note = data.Reason
		step.Tone = report.GateTone(data.Gate)
	case *events.Dismissal:
		verb := "dismissed"
		if data.Undo {
			verb = "restored"
		}
		step.Text = verb + " “" + wording.Clip(data.Finding.Title, 80) + "”"
		step.Note = data.Reason
	case *events.Answer:
		step.Who = cmp.Or(data.By, "The "+m.Sender)
		step.Text = "answered for the " + m.Sender
		step.Note = choicesOf(data, s.Answers)
		if choice, chose := data.Items[aggregate.PersonItem]; chose && s.Stage > 0 {
			step.Text = "gave the last verdict"
			step.Note = choice.Choice
		}
	default:
		step.Text = cmp.Or(map[string]string{
			events.TypeOpened: "opened it", events.TypeSuperseded: "opened a later attempt",
			events.TypeCancelled: "cancelled it", events.TypeLabel: "labelled it",
			events.TypeVerdict: "sent a verdict without being asked",
		}[m.Type], "sent an event")
	}
}

// choicesOf lists an answer's choices. It marks a choice as too late if an earlier answer had already settled that item.
func choicesOf(answer *events.Answer, accepted []*events.Answer) string {
	earlier := accepted[:max(slices.Index(accepted, answer), 0)]
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(each *events.Answer) bool { return each.Request != answer.Request })
	var choices []string
	for _, id := range lists.SortedKeys(answer.Items) {
		choice := id + ": " + answer.Items[id].Choice
		if slices.ContainsFunc(earlier, func(each *events.Answer) bool { return each.Items[id].Choice != "" }) {
			choice += " (too late)"
		}
		choices = append(choices, choice)
	}
	return cmp.Or(strings.Join(choices, ", "), answer.Error)
}

// withDecision inserts the decision into the timeline, after its evidence and after every step with an earlier time.
func withDecision(steps []Step, s *aggregate.Status) []Step {
	d := s.Decision
	result := decided(&s.Summary)
	step := Step{Time: d.DecidedAt, Who: "Decided", Note: result.Text, Tone: result.Tone}
	if d.Trigger == events.TriggerTimeout {
		step.Text = "at the deadline"
	}
	place := 0
	for i, each := range steps {
		if each.Time.Before(d.DecidedAt) || len(d.Evidence) > 0 && each.Sequence <= d.Evidence[len(d.Evidence)-1] {
			place = i + 1
		}
	}
	return slices.Insert(steps, place, step)
}
