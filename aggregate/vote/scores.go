package vote

import (
	"fmt"
	"math/big"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/exact"
	"github.com/gavel/gavel/events"
)

// scoreRules are the methods Mean and Median: they set aside the judges that failed, and leave the arithmetic to average.
type scoreRules struct{ average }

func (r scoreRules) Check(v *events.Verdict) (string, error) {
	if err := checkVoted(events.Fold(v.Verdict)); err != nil {
		return "", err
	}
	if r.Scale != nil && v.Score != nil && exact.Finite(*v.Score) && !r.onScale(*v.Score) {
		return "", &aggregate.NoVote{Cause: fmt.Sprintf("Its score of %v is off the scale from %v to %v.", *v.Score, r.Scale[0], r.Scale[1])}
	}
	return r.average.Check(v)
}

func (r scoreRules) Decide(h aggregate.Hearing) aggregate.Ruling {
	ruling := r.average.Decide(h)
	if r.Threshold != nil || ruling.Gate != events.GatePass {
		return ruling
	}
	if refusing, others := r.refusals(h); refusing.Cmp(others) >= 0 {
		ruling.Gate = events.GateFail
		ruling.Reason += " There is no params.threshold, so the verdicts set the gate, and at least half of them refuse."
		return ruling
	}
	return warned(ruling, "No params.threshold was given, so any score passes the gate.")
}

// refusals returns the weight of the voters whose verdict word is a refusal, and that of the other voters.
func (r scoreRules) refusals(h aggregate.Hearing) (refusing, others *big.Rat) {
	refusing, others = new(big.Rat), new(big.Rat)
	for _, seat := range h.Seats {
		switch {
		case !seat.Voted():
		case meaningOf(events.Fold(seat.Verdict.Verdict)) == refusal:
			refusing.Add(refusing, r.weight(seat.Judge))
		default:
			others.Add(others, r.weight(seat.Judge))
		}
	}
	return refusing, others
}

func (r scoreRules) Certain(h aggregate.Hearing) bool {
	unheard := r.unheardWeight(h)
	if unheard.Sign() == 0 {
		return true
	}
	// Without any weight so far there is a result only if one of the unheard votes.
	if len(r.samples(h)) == 0 || !r.average.Certain(h) {
		return false
	}
	if r.Threshold != nil {
		return true
	}
	refusing, others := r.refusals(h)
	return others.Cmp(exact.Sum(refusing, unheard)) > 0 || refusing.Cmp(exact.Sum(others, unheard)) >= 0
}
