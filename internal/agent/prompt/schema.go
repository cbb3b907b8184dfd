package prompt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/events"
)

// The schemas use only what both APIs can enforce: every member is required, no extra members are allowed, and
// numbers have no bounds. So items are a list, not an object keyed by id. The explanation comes before the
// choice, because a model writes in that order. Events call the explanation "reasoning", but Anthropic may
// refuse that name as a request for the model's thinking.
const (
	str     = `{"type":"string"}`
	number  = `{"type":"number"}`
	integer = `{"type":"integer"}`
	boolean = `{"type":"boolean"}`
)

func schemaFor(t Task) json.RawMessage {
	switch t.Role {
	case events.RoleJudge:
		return json.RawMessage(Under(t.Policy()).schema)
	case events.RoleSynthesizer:
		return bytes.ReplaceAll(synthesis.AnswerSchema(), []byte(`"reasoning"`), []byte(`"explanation"`))
	case events.RoleImplementer:
		return nil
	default:
		return json.RawMessage(items("explanation", str, "choice", oneOf(t.Choices...)))
	}
}

// findings returns the schema of a list of findings. more adds members to the usual ones, as in object.
func findings(more ...string) string {
	usual := []string{"title", str, "detail", str, "severity", oneOf("critical", "high", "medium", "low"), "category", str, "suggestion", str}
	return list(object(append(usual, more...)...))
}

func arbitrationSchema() string {
	var notes, scores []string
	for _, category := range []string{"syntax_structure", "test_quality", "functional_correctness", "code_quality", "simplicity_bonus"} {
		notes = append(notes, category, str)
		scores = append(scores, category, number)
	}
	scores = append(scores, "tdd_compliance", orNull(number), "test_coverage", orNull(number))
	return items("notes", object(notes...), "scores", object(scores...))
}

func items(members ...string) string {
	return object("items", list(object(append([]string{"id", str}, members...)...)))
}

// object returns an object's schema. Its arguments alternate between a member's name and that member's schema.
func object(members ...string) string {
	var names, properties []string
	for i := 0; i < len(members); i += 2 {
		names = append(names, members[i])
		properties = append(properties, strconv.Quote(members[i])+":"+members[i+1])
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`, strings.Join(properties, ","), quoted(names))
}

func list(element string) string   { return `{"type":"array","items":` + element + `}` }
func orNull(schema string) string  { return `{"anyOf":[` + schema + `,{"type":"null"}]}` }
func oneOf(words ...string) string { return `{"type":"string","enum":` + quoted(words) + `}` }

func quoted(words []string) string { return strings.TrimSpace(lines([][]string{words})) }
