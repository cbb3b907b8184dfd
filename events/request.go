package events

import (
	"encoding/json"
	"slices"
)

// Role is who a request is for, and the sender of its answer.
type Role string

// The roles.
const (
	RoleJudge       Role = "judge"
	RoleOwner       Role = "owner"
	RoleUser        Role = "user"
	RoleImplementer Role = "implementer"
	RoleSynthesizer Role = "synthesizer"
	RoleVerifier    Role = "verifier"
)

// Valid reports whether r is one of the roles.
func (r Role) Valid() bool {
	return slices.Contains([]Role{RoleJudge, RoleOwner, RoleUser, RoleImplementer, RoleSynthesizer, RoleVerifier}, r)
}

// CheckJudge refuses a name that no judge may have.
func CheckJudge(name string) error {
	folded := Fold(name)
	// "verifier" was a valid name for a judge before it became a role, so it stays valid.
	reserved := Role(folded).Valid() && Role(folded) != RoleVerifier
	if folded == SenderPipeline || reserved || AuthorityName(folded) != "" {
		return Invalid.Errorf("a judge may not be named %.200q, which is kept for the pipeline, the roles and authorities; choose another name", folded)
	}
	return CheckName("a judge's name", folded)
}

// Request is the data of gavel.request.v1: a question from a policy to a role.
type Request struct {
	// Request is the id that the answer must give.
	Request  string        `json:"request"`
	Role     Role          `json:"role"`
	Pipeline string        `json:"pipeline"`
	Review   string        `json:"review"`
	Title    string        `json:"title"`
	Items    []RequestItem `json:"items"`
	// Choices are the words that an answer may give for an item.
	Choices []string        `json:"choices"`
	Context json.RawMessage `json:"context,omitzero"`
	// Settings are given to the role "judge", whose seats answer with verdicts.
	Settings *Settings `json:"settings,omitempty"`
	// Stage is set in a staged review, and counts from 1. Only the Judges that it lists are then asked.
	Stage  int      `json:"stage,omitzero"`
	Judges []string `json:"judges,omitempty"`
	// Heard names the judges whose verdicts are inherited from an earlier attempt, and who need not run again.
	Heard []string `json:"heard,omitempty"`
	// Problem says why the answer to the previous request was rejected.
	Problem string `json:"problem,omitempty"`
	// Timeout starts when the log records that the request was sent.
	Timeout   Duration `json:"timeout,omitzero"`
	Truncated bool     `json:"truncated"`
}

// EventType implements Data.
func (*Request) EventType() string { return TypeRequest }

// RequestItem is an item as it was opened, with the judges' votes on it.
type RequestItem struct {
	Item  Item
	Votes []Vote
}

// Vote is one judge's word on one item.
type Vote struct {
	Judge     string `json:"judge"`
	Verdict   string `json:"verdict"`
	Reasoning string `json:"reasoning"`
}

// MarshalJSON writes the item's own members, and votes in place of any that it had.
func (i RequestItem) MarshalJSON() ([]byte, error) {
	head, err := marshal(struct {
		ID    string `json:"id"`
		Votes []Vote `json:"votes"`
	}{i.Item.ID, i.Votes})
	if err != nil || len(i.Item.Fields) == 0 {
		return head, err
	}
	var fields []byte
	err = read(i.Item.Fields, func(r *reader) {
		fields = r.objectWithout(func(name string) bool { return name == "votes" })
	})
	return joinObjects(head, fields), err
}

// UnmarshalJSON reads what MarshalJSON writes.
func (i *RequestItem) UnmarshalJSON(data []byte) error {
	return read(data, func(r *reader) {
		i.Item.Fields = r.objectWithout(func(name string) bool {
			switch name {
			case "id":
				i.Item.ID = r.text()
			case "votes":
				if votes := r.value(); votes != nil {
					r.syntax(json.Unmarshal(votes, &i.Votes))
				}
			default:
				return false
			}
			return true
		})
	})
}

// Closed is the data of gavel.review.closed.v1: the end of a review's follow-ups.
type Closed struct {
	Pipeline string        `json:"pipeline"`
	Review   string        `json:"review"`
	Title    string        `json:"title"`
	Items    []ClosedItem  `json:"items"`
	Summary  ClosedSummary `json:"summary"`
	// Usage is the decision's usage, plus that of the agents who answered afterwards.
	Usage *Usage `json:"usage,omitempty"`
	// Gate is the gate as it stands after the follow-ups.
	Gate Gate `json:"gate"`
	// Rule is copied from the decision. If it does not hold, the gate fails whatever happened to the items.
	Rule      *RuleResult `json:"rule,omitempty"`
	Truncated bool        `json:"truncated"`
}

// EventType implements Data.
func (*Closed) EventType() string { return TypeClosed }

// ClosedItem is what became of one item, who settled it, and why.
type ClosedItem struct {
	ID        string `json:"id"`
	Status    string `json:"status"`
	By        string `json:"by"`
	Reasoning string `json:"reasoning"`
	// Commit is that of an implemented item, if the implementer named one.
	Commit string `json:"commit,omitempty"`
}

// ClosedSummary counts a review's items by their final status, and by who decided.
type ClosedSummary struct {
	ByStatus  map[string]int `json:"by_status"`
	ByDecider map[string]int `json:"by_decider"`
}
