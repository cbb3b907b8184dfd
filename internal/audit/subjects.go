package audit

import (
	"strconv"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// partitionOf returns the partition of a subject of the log, or -1 if it is in none.
func partitionOf(subject string) int {
	_, rest, _ := strings.Cut(subject, ".")
	rest, partitioned := strings.CutPrefix(rest, "log.")
	token, _, _ := strings.Cut(rest, ".")
	if number, err := strconv.ParseUint(token, 10, 8); err == nil && partitioned {
		return int(number)
	}
	return -1
}

// address is what an output's subject says: PREFIX.KIND.PIPELINE.REVIEW.
type address struct {
	kind string
	aggregate.Key
}

const (
	decisionKind  = "decision"
	batchKind     = "batch"
	tombstoneKind = "erasure"
	accountKind   = "account"
)

func addressOf(subject string) address {
	tokens := append(strings.SplitN(subject, ".", 4), "", "", "")
	return address{tokens[1], aggregate.Key{Pipeline: tokens[2], Review: events.Unescape(tokens[3])}}
}

// audited reports whether outputs of this kind are compared. Requests and refusals are not, because they decide nothing.
func (a address) audited() bool { return a.kind != "request" && a.kind != "refused" }

// name starts a sentence about the output.
func (a address) name() string {
	switch a.kind {
	case decisionKind:
		return "The decision"
	case batchKind:
		return "The batch's summary"
	case tombstoneKind:
		return "The tombstone"
	case accountKind:
		return "An account of retention"
	case "closed":
		return "The notice that closed the follow-ups"
	default:
		return "An amendment"
	}
}

func isRulebook(subject string) bool {
	return strings.Count(subject, ".") == 3 && partitionOf(subject) >= 0 && strings.HasSuffix(subject, "."+aggregate.RulebookToken)
}
