package events

import (
	"bytes"
	"slices"
	"strings"
)

// findingSigns are member names that mark an object as a finding in some judge's own format.
var findingSigns = strings.Fields(`title severity priority level description message detail explanation body comment
	issue problem concern finding file filename file_path path line location rule rule_id ruleid cve cwe`)

// skipUnknown skips the value of an unknown member, and reports whether it holds a list of objects that look like findings.
func (r *reader) skipUnknown() (holdsFindings bool) {
	value := r.value()
	if !bytes.ContainsRune(value, '[') {
		return false
	}
	// The value has been read once already, so it is valid JSON.
	_ = r.dialect.read(value, func(inner *reader) { holdsFindings = inner.holdsFindings(false) })
	return holdsFindings
}

// holdsFindings reads a value, and looks at every depth for an object that stands in a list and has a finding's members.
func (r *reader) holdsFindings(inList bool) (found bool) {
	switch r.next() {
	case '[':
		r.each('[', ']', "a list", func() { found = r.holdsFindings(true) || found })
	case '{':
		r.object(func(name string) {
			found = r.holdsFindings(false) || found || inList && slices.Contains(findingSigns, name)
		})
	default:
		r.skip()
	}
	return found
}

// looksClean reports whether a verdict would count as an approval with nothing found. Only such a verdict is refused for
// unread findings. Refusing any other would lose a vote against, or a label or a score that does not depend on findings.
func (v *Verdict) looksClean() bool {
	if len(v.Findings) > 0 || len(v.Items) > 0 {
		return false
	}
	return StanceOf(v.Verdict).Approves() || v.Verdict == "" && v.Score == nil
}

func errUnreadFindings(member string) error {
	return Invalid.Errorf("the verdict has no findings, but %.80q holds a list that looks like some; send that list as findings, or leave it out", member)
}
