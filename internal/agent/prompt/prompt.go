// Package prompt holds the built-in instructions for each role and judge, and the schemas of their answers.
package prompt

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gavel/gavel/events"
)

//go:embed text
var texts embed.FS

// Task is a request as one agent must answer it.
type Task struct {
	events.Request
	// Judge is the seat to fill, and Stage its stage on a committee.
	Judge string `json:"judge,omitempty"`
	Stage int    `json:"stage,omitzero"`
	// Earlier are the verdicts of a committee's earlier stages.
	Earlier []events.Verdict `json:"earlier,omitempty"`
	// Pair names the two members of the context that the judge must choose between. It comes from the operator.
	Pair []string `json:"pair,omitempty"`
	// Changes are the lines under review. They decide which of a scanner's results are in scope.
	Changes *events.Changes `json:"-"`
	// Solutions are the files of an arbiter's candidates.
	Solutions []Solution `json:"solutions,omitempty"`
	// Step is the implementer's step. Failure is the end of the failing suite's output.
	Step    string `json:"step,omitempty"`
	Failure string `json:"failure,omitempty"`
	// PreservesBehaviour says that the implementer's item is a pure refactoring.
	PreservesBehaviour bool `json:"preserves_behaviour,omitzero"`
}

// Solution is one candidate's code.
type Solution struct {
	ID string `json:"id"`
	// Folder is an absolute path. It is empty for a model, which could not open it.
	Folder string `json:"folder"`
	// Files lists the code, and says what it leaves out.
	Files string `json:"-"`
}

// stepText returns the name of the implementer's instructions. A refactoring has its own, unless its new test has failed.
func (t Task) stepText() string {
	if t.PreservesBehaviour && t.Failure == "" {
		return "refactoring_" + t.Step
	}
	return t.Step
}

// Policy is the policy that a judge serves, and empty for the other roles.
func (t Task) Policy() string {
	if t.Settings == nil {
		return ""
	}
	return t.Settings.Policy
}

// Prompt is what a model is told.
type Prompt struct {
	// System holds only text from gavel and the operator. Material holds everything else, wrapped by fence.
	System, Material string
	// Schema is the answer's JSON Schema. It is nil for the implementer, which edits files instead of answering.
	Schema json.RawMessage
	// Version changes with the instructions, so that scorecards can tell prompts apart.
	Version string
}

// For returns a task's prompt. The operator's instructions, if any, take the
// place of a judge's built-in lens, and follow the built-in text of the other roles.
func For(t Task, instructions string) Prompt {
	p := Prompt{Schema: schemaFor(t)}
	switch t.Role {
	case events.RoleJudge:
		p.System = paragraphs(text(Under(t.Policy()).text), lens(t, instructions), choice(t.Pair))
	case events.RoleImplementer:
		p.System = paragraphs(text(t.stepText()), instructions)
	default:
		p.System = paragraphs(text(string(t.Role)), instructions)
	}
	p.Version = fmt.Sprintf("%.4x", sha256.Sum256([]byte(p.System)))
	var warning string
	p.Material, warning = fence(material(t))
	p.System = paragraphs(p.System, warning)
	if p.Schema != nil {
		p.System = paragraphs(p.System, "Reply with one JSON object and nothing else. It must fit this JSON Schema:\n"+string(p.Schema))
	}
	return p
}

// String is the whole prompt as one text.
func (p Prompt) String() string { return paragraphs(p.System, p.Material) + "\n" }

// lens returns the instructions on what one judge should look for. A seat's name comes from an event and cannot
// be trusted, so here it only selects a built-in text. The name itself appears only in the material.
func lens(t Task, instructions string) string {
	if instructions != "" {
		return instructions
	}
	if own := text("lens_" + events.Fold(t.Judge[strings.LastIndexAny(t.Judge, "-_ ")+1:])); own != "" && Under(t.Policy()).lensByLastWord {
		return own
	}
	if own := text("seat_" + events.Fold(t.Judge)); own != "" {
		return own
	}
	if t.Stage == 3 {
		return text("seat_lead")
	}
	return `Where the name under "Your seat" suggests a speciality, judge from that speciality.`
}

// choice asks a judge to choose between a pair, if there is one.
func choice(pair []string) string {
	if len(pair) != 2 {
		return ""
	}
	return fmt.Sprintf(`Compare the parts of the context named %q and %q. Your verdict is the name of the better one, or "tie".`, pair[0], pair[1])
}

// text returns the named text, or "" if there is none.
func text(name string) string {
	data, _ := texts.ReadFile("text/" + name + ".md")
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		part = strings.TrimSpace(part)
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
