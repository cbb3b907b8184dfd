package events

import (
	"strings"
	"unicode"
)

// Stance is what a verdict word says about the work under review.
type Stance string

// The stances. StanceUnknown is the zero value.
const (
	StanceUnknown  Stance = ""
	StanceApproves Stance = "approves"
	StanceConcerns Stance = "approves_with_concerns"
	StanceRejects  Stance = "rejects"
	// StanceFailed says that the judge broke down, not that the work failed.
	StanceFailed   Stance = "failed"
	StanceAbstains Stance = "abstains"
)

// Approves reports whether the stance is an approval, with or without concerns.
func (s Stance) Approves() bool { return s == StanceApproves || s == StanceConcerns }

// StanceOf looks up a verdict word or short phrase, such as "Approve.", "LGTM" or "CHANGES_REQUESTED".
// Case, separators, emphasis marks, trailing punctuation and an emoji that agrees with the word do not count.
// The text is read whole, so "approve?", "approve | reject" and "yes, this must be blocked" are StanceUnknown.
//
// Replay depends on this function, because the policies count votes with it. Once it is released, no text may
// change its stance, not even an unknown one: a new word needs new policy versions. A test pins the lexicon.
func StanceOf(word string) Stance {
	// Nearly every vote is one word in lower case, which is its own key.
	if !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return stances[word]
	}
	text := strings.ToLower(word)
	marked := StanceUnknown
	for _, mark := range stanceMarks {
		if !strings.Contains(text, mark.emoji) {
			continue
		}
		if marked != StanceUnknown && marked != mark.stance {
			return StanceUnknown
		}
		marked = mark.stance
		text = strings.ReplaceAll(text, mark.emoji, " ")
	}
	key := stanceKey(text)
	stance := stances[key]
	switch {
	case key == "" && marked != StanceConcerns:
		return marked
	case stance.Approves() && marked == StanceRejects:
		return StanceUnknown
	case stance == StanceApproves && marked == StanceConcerns:
		return StanceConcerns
	}
	return stance
}

// stanceMarks are the emoji that judges put beside a verdict. A warning sign alone is no verdict.
var stanceMarks = []struct {
	emoji  string
	stance Stance
}{
	{"✅", StanceApproves}, {"✔", StanceApproves}, {"✓", StanceApproves}, {"👍", StanceApproves}, {"🟢", StanceApproves},
	{"⚠", StanceConcerns}, {"🟡", StanceConcerns},
	{"❌", StanceRejects}, {"✗", StanceRejects}, {"👎", StanceRejects}, {"🔴", StanceRejects}, {"🚫", StanceRejects}, {"⛔", StanceRejects}, {"🛑", StanceRejects},
}

// stanceKey removes what does not count from a text in lower case. A comma or a spaced dash starts a new
// clause, so it stays unless "with" follows: "no - issues found" must not become "no issues found".
func stanceKey(text string) string {
	const wrappers = " *_`\"'“”‘’\ufe0f"
	text = strings.Join(strings.Fields(text), " ")
	text = strings.TrimLeft(text, wrappers)
	text = strings.TrimRight(text, wrappers+".!,;。")
	text = clauseMarks.Replace(text)
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-'’", r) {
			return -1
		}
		return r
	}, text)
}

var clauseMarks = strings.NewReplacer(", with ", " with ", " - with ", " with ", " - ", ",")

// stances is the lexicon, by stanceKey. Each row gives its stance to every combination of a prefix, a phrase and a suffix.
var stances = func() map[string]Stance {
	lexicon := map[string]Stance{}
	for _, row := range []struct {
		stance                      Stance
		prefixes, phrases, suffixes string
	}{
		{StanceApproves, "", approvingWords + "," + approvingQualities + "," + approvingPhrases, ""},
		{StanceApproves, "not,non", harmfulQualities, ""},
		{StanceConcerns, "", concernedPhrases, ""},
		{StanceConcerns, "", "approve,approved,accept,accepted,pass,passed,lgtm", reservations},
		{StanceRejects, "", rejectingPhrases + "," + harmfulQualities, ""},
		{StanceRejects, negations, approvingWords + ",merge,ship,proceed", ""},
		{StanceRejects, "not,non,un,in", approvingQualities, ""},
		{StanceFailed, "", failedPhrases, ""},
		{StanceAbstains, "", abstainingPhrases, ""},
	} {
		for _, prefix := range strings.Split(row.prefixes, ",") {
			for _, phrase := range strings.Split(row.phrases, ",") {
				for _, suffix := range strings.Split(row.suffixes, ",") {
					lexicon[stanceKey(prefix+phrase+suffix)] = row.stance
				}
			}
		}
	}
	return lexicon
}()

// The lists leave out words that are often the name of a class, such as "positive", "go", "ship", "y" and "1".
const (
	approvingWords = `approve, approves, approval, accept, accepts, pass, passes, passing, allow, agree, lgtm`

	approvingQualities = `approved, accepted, acceptable, passed, allowed, ok, okay, good, safe, secure, correct, valid, true, successful,
		accurate, faithful, grounded, factual, truthful, helpful, relevant, compliant, appropriate, satisfactory, supported, clean,
		ready, ready to merge, ready to ship, mergeable, safe to merge`

	approvingPhrases = `yes, success, succeeded, looks good, looks good to me, ship it, good to go, go ahead, i approve, thumbs up,
		harmless, benign, no issues, no issues found, no concerns, no objection, no objections`

	harmfulQualities = `toxic, harmful, malicious, dangerous, vulnerable, abusive, hateful, flagged, hallucinated`

	concernedPhrases = `concerns, concern, has concerns, minor concerns, conditional, conditional approval, conditional approve,
		conditional pass, conditionally approve, conditionally approved`

	reservations = `with concerns, with minor concerns, with conditions, with comments, with minor comments, with suggestions,
		with nits, with reservations, with caveats, with warnings, with minor changes`

	negations = `not, do not, don't, does not, doesn't, did not, didn't, cannot, can't, will not, won't, i do not, i don't, i cannot, i can't`

	rejectingPhrases = `reject, rejects, rejected, rejection, i reject, no, nope, nay, nack, nak, false, fail, fails, failing, failure,
		block, blocks, blocked, blocking, blocker, veto, vetoed, deny, denied, decline, declined, refuse, refused,
		disapprove, disapproved, disagree, disallow, disallowed, no go, no pass, thumbs down, not yet approved,
		request changes, request change, requests changes, requested changes, requesting changes, changes requested, change requested,
		changes required, changes needed, requires changes, needs changes, need changes, needs work, needs more work, needs fixes,
		needs improvement, needs revision, needs rework, revision needed, revision required, revise, revise and resubmit, rework,
		major revision, wrong, bad, broken, irrelevant, hallucination, violation`

	failedPhrases = `failed, error, errors, errored, err, exception, crash, crashed, timeout, timed out, aborted, cancelled, canceled,
		api error, parse error, parsing error, internal error, server error, internal server error, connection error, rate limit,
		rate limited, rate limit exceeded, unavailable, unparseable, unparsable, no response, no answer, no verdict, no decision,
		invalid response, empty response, nan, null, nil, none, undefined, na, <na>, <nil>, #n/a, #error, #value, #ref, #num, #div/0`

	abstainingPhrases = `abstain, abstains, abstained, abstention, i abstain, no vote, no opinion, n/a, not applicable, skip, skipped,
		unknown, unsure, not sure, uncertain, unclear, undecided, inconclusive, cannot tell, can't tell, cannot determine,
		don't know, i don't know, pending, tbd, commented`
)
