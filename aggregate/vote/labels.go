package vote

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

// labelRules are the method Plurality: they read each label's meaning, and leave the counting to plurality.
type labelRules struct {
	plurality
	pass passList
}

func newLabelRules(params Params) labelRules {
	pass := passListOf(params)
	objection := func(p voteCount) string {
		s := pass.sides(p)
		if s.outweighed() {
			return "but the refusals and unclear answers together weigh at least as much as the approvals"
		}
		return pass.objection(s)
	}
	return labelRules{plurality: plurality{params, objection}, pass: pass}
}

func (r labelRules) Check(v *events.Verdict) (string, error) {
	label, err := r.plurality.Check(v)
	if err != nil || r.pass.has(label) {
		return label, err
	}
	return label, checkVoted(label)
}

// exceptionName matches the errors of a call to a model. It leaves out names such as "typeerror", which may be classes.
var exceptionName = regexp.MustCompile(`^(?:\w+\.)*(?:api|http|ratelimit|timeout|connection|jsondecode|internalserver|badrequest|authentication)[a-z]*(?:error|exception)\b`)

// checkVoted is aggregate.CheckVoted, but also treats an error message, such as "error: rate limit", as a judge that failed.
func checkVoted(label string) error {
	if exception := exceptionName.FindString(label); exception != "" {
		return &aggregate.NoVote{Cause: fmt.Sprintf("It answered %.60q, which is read as a judge that failed.", exception)}
	}
	if opening := clauseEnd.Split(label, 2)[0]; events.StanceOf(opening) == events.StanceFailed && opening != events.VerdictFailed {
		return aggregate.CheckVoted(opening)
	}
	return aggregate.CheckVoted(label)
}

func (r labelRules) Decide(h aggregate.Hearing) aggregate.Ruling {
	return r.pass.warn(r.plurality.Decide(r.pooled(h)), h)
}

func (r labelRules) Certain(h aggregate.Hearing) bool {
	h = r.pooled(h)
	if !r.plurality.Certain(h) {
		return false
	}
	votes := r.countVotes(h)
	unheard := r.unheardWeight(h)
	return unheard.Sign() == 0 || !r.canWin(votes, unheard) || r.pass.settled(r.pass.sides(votes), unheard)
}

// pool identifies a set of labels that are counted as one, such as all the wordings of a refusal.
type pool struct {
	stance   events.Stance
	spelling string
}

// poolOf puts all refusals in one pool, so that their wordings cannot split the vote. Words of approval
// are pooled too, unless params.pass says which of them count.
func (r labelRules) poolOf(label string) pool {
	if !r.pass.has(label) && meaningOf(label) == refusal {
		return pool{stance: events.StanceRejects}
	}
	if stance := stanceOf(label); r.pass == nil && stance.Approves() {
		return pool{stance: stance}
	}
	return pool{spelling: spelling(label)}
}

// pooled returns the hearing with each vote spelt as the heaviest label of its pool.
func (r labelRules) pooled(h aggregate.Hearing) aggregate.Hearing {
	heaviest := map[pool]string{}
	names := map[string]string{}
	for _, each := range r.countVotes(h).byLabel {
		key := r.poolOf(each.label)
		if heaviest[key] == "" {
			heaviest[key] = each.label
		}
		names[each.label] = heaviest[key]
	}
	h.Seats = slices.Clone(h.Seats)
	for i, seat := range h.Seats {
		h.Seats[i].Word = names[seat.Word]
	}
	return h
}
