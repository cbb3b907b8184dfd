package events

import "encoding/json"

// Answer is the data of gavel.answer.v1: a role's reply to a Request.
type Answer struct {
	Request string `json:"request"`
	// By names the person or agent who answered.
	By    string            `json:"by,omitempty"`
	Items map[string]Choice `json:"items,omitempty"`
	// Synthesis is a synthesizer's answer, in place of Items.
	Synthesis json.RawMessage `json:"synthesis,omitzero"`
	// Error, in place of both, records that the agent could not answer.
	Error string `json:"error,omitempty"`
	// Usage is the tokens, time and cost of an agent's answer.
	Usage *Usage `json:"usage,omitempty"`
}

// Choice is the answer for one item: one of the request's choices, and why.
type Choice struct {
	Choice    string `json:"choice"`
	Reasoning string `json:"reasoning,omitempty"`
	// Commit is the id of the commit in which an implementer carried out the item.
	Commit string `json:"commit,omitempty"`
}

// EventType implements Data.
func (*Answer) EventType() string { return TypeAnswer }

// UnmarshalJSON reads the data tolerantly. An item's choice may be a plain string.
func (a *Answer) UnmarshalJSON(data []byte) error { return unmarshalAnew(data, a) }

func (a *Answer) read(r *reader) {
	r.members(r.dialect.answerMembers, func(name string) {
		switch name {
		case "request":
			a.Request = r.text()
		case "by":
			a.By = r.text()
			if a.By != "" {
				r.fail(CheckName("by", a.By))
			}
		case "items":
			a.Items = byItem(r, readChoice)
		case "synthesis":
			a.Synthesis = r.raw()
		case "error":
			a.Error = r.text()
		case "usage":
			a.Usage = r.usage()
		}
	})
}

func readChoice(r *reader) (choice Choice) {
	if r.next() != '{' {
		return Choice{Choice: r.word()}
	}
	r.members(r.dialect.choiceMembers, func(name string) {
		switch name {
		case "choice":
			choice.Choice = r.word()
		case "reasoning":
			choice.Reasoning = r.text()
		case "commit":
			choice.Commit = r.optionalText()
		}
	})
	return choice
}
