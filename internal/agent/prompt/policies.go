package prompt

import (
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/importer"
)

// Asking is how judges and people are asked under one policy.
type Asking struct {
	// text is the name of the judges' instructions in the folder text. schema is the JSON Schema of their verdicts.
	text, schema string
	// lensByLastWord is set if the last word of a seat's name, as in "claude-security", chooses what that judge looks for. See lens.
	lensByLastWord bool
	// Seats are the usual seats, in place of the policy's default ones. Each has a text named seat_NAME.
	Seats []string
	// CountsItemVotes says that each item is routed by the count of its votes. So a judge's
	// votes on only some of the items are kept, and a vote file fills a seat instead of adding one.
	CountsItemVotes bool
	// Blocks, if set, reports whether a request's item fails the gate until it is implemented or refuted.
	Blocks func(events.Item) bool
}

// policies has a row for each built-in policy.
var policies = map[string]Asking{
	arbitration.Name: {text: "arbitration", schema: arbitrationSchema()},
	codereview.Name: {
		text: "code_review", lensByLastWord: true, Blocks: claimBlocks,
		schema: object("findings", findings("path", str, "line", orNull(integer), "end_line", orNull(integer), "replacement", str),
			"explanation", str, "verdict", oneOf("approve", "concerns", "reject", "failed")),
	},
	panel.Name: {
		text: "panel", Seats: importer.Personas,
		schema: object("findings", findings("path", orNull(str), "line", orNull(integer)), "suggestions", list(str), "strengths", list(str),
			"explanation", str, "verdict", oneOf("approve", "approve with conditions", "reject")),
	},
	synthesis.Name: {
		text: "synthesis", Seats: []string{"peer", "security", "lead"},
		schema: object("findings", findings("path", str, "line", orNull(integer), "structural", boolean), "strengths", list(str),
			"explanation", str, "score", number, "aim_score", orNull(number), "verdict", oneOf("approve", "concerns", "block")),
	},
	triage.Name: {
		text: "triage", CountsItemVotes: true, Blocks: suggestionBlocks,
		schema: items("explanation", str, "verdict", oneOf("yes", "no")),
	},
	vote.Name: {text: "vote", schema: object("explanation", str, "verdict", str, "score", orNull(number))},
}

// Under returns how judges are asked under a policy. A policy that is not built in is treated like vote.
func Under(policy string) Asking {
	if asking, ok := policies[policy]; ok {
		return asking
	}
	return policies[vote.Name]
}

func suggestionBlocks(item events.Item) bool {
	s, err := triage.ReadSuggestion(item)
	return err == nil && s.Tag == triage.TagBlock
}

func claimBlocks(item events.Item) bool {
	var c codereview.Claim
	return aggregate.ReadFields("item", item.Fields, &c) == nil && c.Blocking
}
