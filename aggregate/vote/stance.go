package vote

import (
	"github.com/gavel/gavel/events"
)

// Stance says what the gate would be if this were the only vote. A class such as "cat" is StanceUnknown, unless params.pass is set.
func (r plurality) Stance(v *events.Verdict) events.Stance {
	label := events.Fold(v.Verdict)
	switch {
	case r.objection(oneVoteEach(label)) != "":
		return events.StanceRejects
	case r.Pass != nil || events.StanceOf(label).Approves():
		return events.StanceApproves
	}
	return events.StanceUnknown
}

// Stance says which side of the threshold a score is on.
func (r average) Stance(v *events.Verdict) events.Stance { return events.StanceOf(r.side(*v.Score)) }
