package importer

import (
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/ingest/reply"
	"github.com/gavel/gavel/internal/ingest/scan"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// kind is the format of one JSON object.
type kind int

const (
	unknown kind = iota
	cloudEvent
	reviewFile
	proposal
	verdict
	manifest
	voteFile
	roster
	solutionPackage
	validationReport
	solutionScores
	scannerOutput
	earlierResult
)

// kindOf tells the formats apart by their members. The order matters, because producers add members of their own.
func kindOf(n *jsondoc.Node) kind {
	stage := events.Fold(n.Get("stage").Text())
	switch {
	case n.Has("specversion"):
		return cloudEvent
	case isFinalReport(n), n.Has("evidence_digest") && !n.Has("verdict"), stage == "arbitration" && n.Has("decision", "winner"):
		return earlierResult
	case n.Has("parsedProposal") && !n.Has("review"):
		return proposal
	case n.Has("verdicts"):
		return reviewFile
	case scan.Recognize(n):
		return scannerOutput
	case n.Has("casting"):
		return roster
	case stage == "validation", hasStatuses(n):
		return validationReport
	case n.Has("suggestions") && !n.Has(reply.VerdictKeys...) && (n.Has("review_id", "generated_at") || !hasJudge(n) && n.Get("suggestions").First().Has("id")):
		return manifest
	case len(scoreSheets(n)) > 0:
		return solutionScores
	case n.Has(reply.VerdictKeys...), hasJudge(n), n.Get("items").IsObject(), n.Has("item") && n.Has("vote"):
		return verdict
	case n.Has("developer"):
		return solutionPackage
	case hasFindings(n):
		return verdict
	case isVoteFile(n):
		return voteFile
	case n.Has("review", "policy", "judges", "size", "items"):
		return reviewFile
	case n.Has("score"):
		return verdict
	}
	return unknown
}

// isFinalReport tells a committee's report from a judge's file that calls its verdict final.
func isFinalReport(n *jsondoc.Node) bool {
	return n.Has("final_verdict") && n.Has("stage_reports", "casting_roster", "key_quotes") && !hasJudge(n)
}

func hasFindings(n *jsondoc.Node) bool {
	return (n.Get("findings").IsArray() || n.Get("issues").IsArray()) && !n.Has("policy", "judges")
}

// hasStatuses recognises a validation report that has no "stage". If it were skipped, a blocked candidate could win.
func hasStatuses(n *jsondoc.Node) bool {
	for _, holder := range []*jsondoc.Node{n, n.Get("developers")} {
		for name, entry := range holder.Members() {
			if entry.IsObject() && (holder != n || len(name) > 1 && developerName.MatchString(name)) && isStatus(entry.Get("status").Text()) {
				return true
			}
		}
	}
	return false
}

func hasJudge(n *jsondoc.Node) bool { return n.Has("judge", "judgeName", "persona") }

func isVoteFile(n *jsondoc.Node) bool {
	for _, member := range n.Members() {
		if word := events.Fold(member.Text()); member.Has("vote", "verdict") || word == "yes" || word == "no" {
			return true
		}
	}
	return false
}

// unknownObject returns an error that lists an object's members, because formats are recognised by those.
func unknownObject(o object) error {
	const most = 6
	var names []string
	for name := range o.Members() {
		names = append(names, wording.ClipWithin(name, 40))
		if len(names) == most {
			break
		}
	}
	has := "has the members " + strings.Join(names, ", ")
	if len(names) == 0 {
		has = "is empty"
	}
	return o.place.Errorf(`%w JSON object, which %s; a verdict needs "verdict" and a review file "verdicts" (gavel decide --help lists the other formats)`, errUnknown, has)
}
