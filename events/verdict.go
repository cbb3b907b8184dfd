package events

import (
	"cmp"
	"strings"
)

// The verdict words that fill a seat without a vote, under every policy.
const (
	VerdictFailed  = "failed"
	VerdictAbstain = "abstain"
)

// Verdict is the data of gavel.verdict.v1: one judge's view of one review.
type Verdict struct {
	// Judge defaults to the sender.
	Judge string `json:"judge,omitempty"`
	// Verdict is one of the policy's words, VerdictFailed or VerdictAbstain.
	Verdict     string    `json:"verdict,omitempty"`
	Reasoning   string    `json:"reasoning,omitempty"`
	Findings    []Finding `json:"findings,omitempty"`
	Suggestions []Finding `json:"suggestions,omitempty"`
	Strengths   []Finding `json:"strengths,omitempty"`

	// Model and PromptVersion name the model and the prompt that the judge used.
	Model         string `json:"model,omitempty"`
	PromptVersion string `json:"prompt_version,omitempty"`
	// BothOrders says that the judge compared a pair twice, once in each order. An abstention then means that its two answers disagreed.
	BothOrders bool `json:"both_orders,omitzero"`
	// Usage is the tokens, time and cost of the verdict, including any failed tries.
	Usage *Usage `json:"usage,omitempty"`

	// Tool is set when the judge is a linter or a scanner, and names it.
	Tool string `json:"tool,omitempty"`
	// Partial says that the judge did not finish. Its vote can fail the gate, but a review that has it never passes.
	Partial bool `json:"partial,omitzero"`

	// Revision and Batch, if given, must be the review's. A verdict that opens the review gives it these.
	Revision string `json:"revision,omitempty"`
	Batch    string `json:"batch,omitempty"`

	// The rest is for the policies that use it.
	Score    *float64               `json:"score,omitempty"`
	Stage    int                    `json:"stage,omitzero"`
	AimScore *float64               `json:"aim_score,omitempty"`
	Items    map[string]ItemVerdict `json:"items,omitempty"`
}

// ItemVerdict is a judge's view of one item: a vote, or points by category.
type ItemVerdict struct {
	Verdict   string             `json:"verdict,omitempty"`
	Reasoning string             `json:"reasoning,omitempty"`
	Scores    map[string]float64 `json:"scores,omitempty"`
	Notes     map[string]string  `json:"notes,omitempty"`
}

// EventType implements Data.
func (*Verdict) EventType() string { return TypeVerdict }

// UnmarshalJSON reads a verdict in any of its accepted spellings. If a field comes in two spellings, gavel's own wins.
func (v *Verdict) UnmarshalJSON(data []byte) error {
	*v = Verdict{}
	return read(data, v.read)
}

// read refuses a verdict that would look clean only because its findings are in a member with an unknown name.
func (v *Verdict) read(r *reader) {
	var unread string
	var listed, failed bool
	r.members(r.dialect.verdictMembers, func(name string) {
		listed = listed || (name == "findings" || name == "issues") && r.next() == '['
		failed = failed || name == "error" && r.next() != 'n'
		known := v.readField(r, name)
		if !known && r.skipUnknown() {
			unread = name
		}
	})
	if unread != "" && v.looksClean() {
		r.fail(errUnreadFindings(unread))
	}
	// In a verdict with no word, only an empty list of findings shows that the judge reviewed and found nothing.
	if r.dialect.keepsEmptyFindings && listed && !failed && v.Verdict == "" && v.Findings == nil {
		v.Findings = []Finding{}
	}
}

// readField reads a member's value if it knows the member, and reports whether it did.
func (v *Verdict) readField(r *reader, name string) bool {
	switch name {
	case "judge":
		v.Judge = cmp.Or(strings.TrimSpace(r.text()), v.Judge)
	case "judgename", "persona":
		v.Judge = cmp.Or(v.Judge, strings.TrimSpace(r.text()))
	case "verdict":
		v.Verdict = r.word()
	case "reasoning":
		v.Reasoning = cmp.Or(r.text(), v.Reasoning)
	case "summary_quote":
		v.Reasoning = cmp.Or(v.Reasoning, r.text())
	case "findings", "keyconcerns":
		v.readFindings(r, name)
	case "issues":
		// Judges also use this name for a count, or for a remark.
		if r.next() != '[' {
			return false
		}
		v.readFindings(r, name)
	case "suggestions":
		v.Suggestions = list(r, name, MaxFindings, readFinding)
	case "strengths":
		v.Strengths = list(r, name, MaxFindings, readFinding)
	case "model":
		v.Model = r.text()
	case "prompt_version":
		v.PromptVersion = r.text()
	case "usage":
		// A judge may use this name for data of its own.
		if r.next() != '{' {
			return false
		}
		v.Usage = r.usage()
	case "tool":
		v.Tool = strings.TrimSpace(r.optionalText())
	case "partial":
		v.Partial = r.warningFlag()
	case "both_orders":
		v.BothOrders = r.optionalFlag()
	case "revision":
		v.Revision = r.name()
	case "batch":
		v.Batch = r.name()
	case "score":
		v.Score = r.score()
	case "stage":
		v.Stage = r.whole(0)
	case "aim_score":
		v.AimScore = r.score()
	case "items":
		v.Items = byItem(r, readItemVerdict)
	default:
		return false
	}
	return true
}

func (v *Verdict) readFindings(r *reader, name string) {
	findings := list(r, name, MaxFindings, readFinding)
	if v.Findings != nil {
		findings = append(v.Findings, findings...)
	}
	v.Findings = findings
	r.fail(checkCount("findings", len(v.Findings), MaxFindings))
}

// word reads a verdict word or a label in the form in which it is compared and printed.
func (r *reader) word() string {
	word := Fold(r.text())
	if len(word) > MaxNameBytes {
		r.fail(CheckName(r.field(), word))
	}
	return word
}

// byItem reads an object that is keyed by item id, without its nulls.
func byItem[T any](r *reader, element func(*reader) T) map[string]T {
	items := map[string]T{}
	r.keyed(func(id string) {
		r.fail(CheckName("an id in items", id))
		if r.next() == 'n' {
			return
		}
		items[id] = element(r)
		r.fail(checkCount("items", len(items), MaxItems))
	})
	return items
}

func readItemVerdict(r *reader) (item ItemVerdict) {
	if r.next() != '{' {
		return ItemVerdict{Verdict: r.word()}
	}
	r.object(func(name string) {
		switch name {
		case "verdict":
			item.Verdict = cmp.Or(r.word(), item.Verdict)
		case "vote":
			item.Verdict = cmp.Or(item.Verdict, r.word())
		case "reasoning":
			item.Reasoning = r.text()
		case "scores":
			item.Scores = map[string]float64{}
			r.object(func(category string) {
				if points := r.number(); points != nil {
					item.Scores[category] = *points
				}
			})
		case "notes":
			item.Notes = map[string]string{}
			r.object(func(category string) { item.Notes[category] = r.text() })
		}
	})
	return item
}
