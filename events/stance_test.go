package events

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestStanceOf(t *testing.T) {
	for want, words := range map[Stance][]string{
		StanceApproves: {
			"approve", "Approve.", "APPROVED!", " LGTM ", "**Approve**", "`pass`", `"yes"`, "Looks good to me.", "looks\u00a0good",
			"✅ Approved", "✔️ pass", "👍", "non-toxic", "No issues found.", "TRUE", "safe",
		},
		StanceConcerns: {"concerns", "conditional_approval", "Approve, with concerns", "approved-with-conditions", "LGTM with nits", "⚠️ Approve"},
		StanceRejects: {
			"reject", "block", "No.", "CHANGES_REQUESTED", "request changes", "RequestChanges", "NOT APPROVED", "not_safe", "needs work",
			"unsafe", "toxic", "incorrect", "Don’t merge!", "cannot approve", "needs_revision", "❌ Reject", "✅ Reject", "👎", "fail", "failure",
		},
		StanceFailed:   {"failed", "ERROR", "NaN", "timeout", "Timed out.", "null", "#N/A", "#DIV/0!", "<NA>", "no_decision"},
		StanceAbstains: {"abstain", "Abstained.", "N/A", "not sure", "COMMENTED"},
		StanceUnknown: {
			"", "...", "cat", "0", "1", "y", "approve?", "approve | reject", "approve/reject", "approve or reject", "approve, reject",
			"yes, this must be blocked", "Approved: No", "approve:", "~~approve~~", "[ ] approve", "<approve>", "!approve", "❌ approve",
			"✅ ❌", "⚠️", "no - issues found", "no, issues found", "no. issues found", "not rejected", "approve if the tests pass", "> approve",
		},
	} {
		for _, word := range words {
			if got := StanceOf(word); got != want {
				t.Errorf("StanceOf(%q) = %q, want %q", word, got, want)
			}
		}
	}
}

// Stored reviews are replayed with this lexicon, so a released digest must never be updated.
func TestStanceLexiconIsPinned(t *testing.T) {
	const want = "d16b936437d170a3"
	digest := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(stances)) {
		digest.Write([]byte(key + "=" + string(stances[key]) + "\n"))
	}
	digest.Write(fmt.Append(nil, stanceMarks))
	if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); got != want {
		t.Errorf("the lexicon's digest is %s, want %s; a change of words needs new policy versions", got, want)
	}
}

func FuzzStanceOf(f *testing.F) {
	f.Add("**Approve**, with concerns")
	f.Fuzz(func(t *testing.T, word string) {
		for _, doubt := range []string{word + "?", word + " | reject", "❌ " + word} {
			if StanceOf(doubt).Approves() {
				t.Errorf("%q is an approval", doubt)
			}
		}
	})
}
