package triage

import "github.com/gavel/gavel/events"

// policyV1 is version 1, under which stored reviews replay. It must not change.
// It knows five words for a vote, and only the tag "block" fails its gate.
var policyV1 = policy{
	version:    1,
	readVote:   readVoteV1,
	readTag:    func(tag string) string { return tag },
	checkVoted: func(string) error { return nil },
}

func readVoteV1(word string) string {
	switch events.Fold(word) {
	case Yes, "true":
		return Yes
	case No, "false":
		return No
	case events.VerdictAbstain:
		return events.VerdictAbstain
	}
	return ""
}
