package synthesis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ceiling is the most that a change can score, given one signal.
type ceiling struct {
	score  float64
	signal string
}

// byStage has one figure each for a peer, a specialist and a lead.
type byStage [leads]float64

func (b byStage) at(stage int) float64 { return b[stage-1] }

const (
	// decisiveCap is the highest score for a change that has a critical finding or misses its aims.
	decisiveCap = 4
	// Apart from the most serious one, findings lower the score by at most breadthShare of its distance above breadthFloor. At
	// a total weight of breadthHalf they lower it by half of that. So many small findings never count as much as a serious one.
	breadthShare = 0.35
	breadthFloor = 2.5
	breadthHalf  = 8
)

// score is the lowest ceiling, minus a little for the number and weight of the other findings.
func (c *committee) score() (score float64, reason string) {
	worst := slices.MinFunc(c.ceilings(), func(a, b ceiling) int { return cmp.Compare(a.score, b.score) })
	top := math.Floor(worst.score*2) / 2
	weight := c.breadth()
	// The conversion rounds the product, so that no processor fuses it with the subtraction and replays differently.
	loss := float64(max(top-breadthFloor, 0) * breadthShare * weight / (weight + breadthHalf))
	score = math.Round((top-loss)*2) / 2
	switch {
	case score == bestScore:
		return score, ""
	case score < top:
		return score, fmt.Sprintf("Held to %g by %s, less %g for the other findings.", top, worst.signal, top-score)
	}
	return score, "Set by " + worst.signal + "."
}

func (c *committee) ceilings() []ceiling {
	all := []ceiling{{score: bestScore}}
	if c.missesAims() {
		all = append(all, ceiling{decisiveCap - (failingAimGrade-*c.aimGrade())/2, c.graded()})
	} else if c.grader != nil {
		all = append(all, ceiling{*c.aimGrade() + 0.5, c.graded()})
	}
	all = slices.Concat(all, lists.Map(c.findings, finding.ceiling), c.patternCeilings())
	generous := -1.0
	for _, m := range c.voters {
		all = append(all, m.ceilings()...)
		// A judge who gives no score might have given any.
		generous = max(generous, *cmp.Or(m.Verdict.Score, new(float64(bestScore))))
	}
	return append(all, ceiling{generous, "the highest score that a judge gave"})
}

func (f finding) ceiling() ceiling {
	most := byStage{9, 8.5, 8}
	kind := string(f.priority())
	switch {
	case f.critical():
		most = byStage{decisiveCap, decisiveCap, 3.5}
	case f.structural():
		most = byStage{6, 6, 5.5}
		kind = "structural"
	case f.high():
		most = byStage{7.5, 7, 6.5}
	case f.level == events.Low:
		most = byStage{9.5, 9.5, 9}
	}
	return ceiling{most.at(f.stage), "a " + kind + " finding (" + f.Judge + ")"}
}

func (m *member) ceilings() (all []ceiling) {
	switch m.countsAs {
	case Block:
		all = append(all, ceiling{byStage{7, 6.5, 6}.at(m.stage), "a backed block (" + m.Judge + ")"})
	case Concerns:
		all = append(all, ceiling{byStage{8.5, 8, 7.5}.at(m.stage), "a judge's concerns (" + m.Judge + ")"})
	}
	// A peer scores only one aspect, so the overall score may be well above a peer's. It stays close to a lead's.
	if score := m.Verdict.Score; score != nil {
		all = append(all, ceiling{*score + byStage{4, 3, 1.5}.at(m.stage), fmt.Sprintf("a score of %g (%s)", *score, m.Judge)})
	}
	return all
}

// patternCeilings come from several judges or findings taken together.
func (c *committee) patternCeilings() (all []ceiling) {
	if n := lists.Count(c.findings, finding.critical); n > 1 {
		all = append(all, ceiling{3.5, wording.Count(n, "critical finding")})
	}
	if n := lists.Count(c.voters, (*member).blocks); n > 1 {
		all = append(all, ceiling{5, wording.Count(n, "backed block")})
	}
	if n := lists.Count(c.findings, finding.high); n > mostHighs {
		all = append(all, ceiling{7, wording.Count(n, "high finding")})
	}
	if lists.Count(c.voters, (*member).seniorConcern) > mostConcerns {
		all = append(all, ceiling{7.5, "concerns from more than one judge above the peers"})
	}
	if c.allBlock() {
		all = append(all, ceiling{7, "a block from every judge who voted"})
	}
	if n := c.unfilled(); n > 0 {
		all = append(all, ceiling{7.5, wording.Count(n, "seat") + " without a vote"})
	}
	return all
}

// breadth adds up the weights of all findings except the heaviest, which already counts through its ceiling. The
// weights are exact in binary, so the sum does not depend on their order.
func (c *committee) breadth() float64 {
	var sum, heaviest float64
	for _, f := range c.findings {
		weight := float64([...]float64{0.125, 0.5, 2, 4}[f.priority().Rank()-1] * byStage{1, 1.5, 2}.at(f.stage))
		sum += weight
		heaviest = max(heaviest, weight)
	}
	return sum - heaviest
}
