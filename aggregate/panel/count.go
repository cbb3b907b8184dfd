package panel

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/internal/prose"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
)

// count is all that the outcome depends on.
type count struct {
	approve, reject, unheard int
	// vetoes are the judges with a veto who rejected. silent are the judges with a veto who have not voted.
	vetoes, silent []string
	// awaited is how many of the silent can still vote.
	awaited int
}

func (r rules) count(h aggregate.Hearing) count {
	var c count
	free := 0
	unseated := slices.Clone(r.veto)
	for _, seat := range h.Seats {
		switch {
		case seat.Voted() && seat.Word == Approve:
			c.approve++
		case seat.Voted():
			c.reject++
		case !seat.Heard:
			c.unheard++
		}
		if seat.Judge == "" {
			free++
		} else if named(r.veto, seat.Judge) {
			c.addVeto(seat)
			unseated = slices.DeleteFunc(unseated, func(judge string) bool { return events.Fold(judge) == events.Fold(seat.Judge) })
		}
	}
	c.silent = append(c.silent, unseated...)
	c.awaited += min(free, len(unseated))
	return c
}

func (c *count) addVeto(seat aggregate.Seat) {
	switch {
	case !seat.Voted():
		c.silent = append(c.silent, seat.Judge)
		if !seat.Heard {
			c.awaited++
		}
	case seat.Word == Reject:
		c.vetoes = append(c.vetoes, seat.Judge)
	}
}

// band is a row of the decision matrix. It applies when the share of approvals is at least num/den.
type band struct {
	num, den  int
	consensus Consensus
	outcome   string
	rule      string
}

var matrix = [...]band{
	{1, 1, Unanimous, Approved, "the panel is unanimous"},
	{3, 4, StrongConsensus, Approved, "that reaches the three quarters needed for approval"},
	{1, 2, Split, NeedsRevision, "that is short of the three quarters needed for approval"},
	{2, 5, MajorConcerns, NeedsRevision, "that is under half, but reaches the two fifths needed for a revision"},
	{0, 1, StrongOpposition, Rejected, "that is under the two fifths needed for a revision"},
}

func (c count) band() band {
	i := 0
	for c.approve*matrix[i].den < matrix[i].num*(c.approve+c.reject) {
		i++
	}
	return matrix[i]
}

func (c count) outcome() string {
	if c.approve+c.reject == 0 {
		return events.OutcomeNoDecision
	}
	outcome := c.band().outcome
	if outcome == Approved {
		outcome, _ = c.applyVetoes()
	}
	return outcome
}

// applyVetoes returns what becomes of an approval. If it is stopped, the objection says why, as the end of a sentence.
func (c count) applyVetoes() (outcome, objection string) {
	switch {
	case len(c.vetoes) > 0:
		return NeedsRevision, ", but " + prose.List(c.vetoes) + " rejected, which is a veto"
	case len(c.silent) > 0:
		return events.OutcomeNoDecision, ", but approval needs the vote of each judge with a veto, and there is none from " + prose.List(c.silent)
	}
	return Approved, ""
}

// Certain compares the outcome if all the unheard judges approve with the outcome if they all reject.
// Every other outcome, with failures and abstentions too, lies between the two.
func (r rules) Certain(h aggregate.Hearing) bool {
	best := r.count(h)
	worst := best
	best.approve += best.unheard
	best.silent = best.silent[best.awaited:]
	worst.reject += worst.unheard
	worst.vetoes = slices.Concat(worst.vetoes, worst.silent[:worst.awaited])
	return best.outcome() == worst.outcome()
}

func (c count) reason() string {
	cast := c.approve + c.reject
	band := c.band()
	if cast == 0 {
		return "No judge voted."
	}
	share := fmt.Sprintf("%d of %s approved", c.approve, wording.Count(cast, "voting judge"))
	if c.outcome() == band.outcome {
		return share + "; " + band.rule + "."
	}
	_, objection := c.applyVetoes()
	return share + objection + "."
}

func (r rules) detail(c count, h aggregate.Hearing, outcome string) Detail {
	d := Detail{
		Approving: make([]string, 0, c.approve), Rejecting: make([]string, 0, c.reject),
		Conditional: []string{}, Dissent: []Dissent{}, Stage: h.Stage(), Asked: h.Asked(),
	}
	if !h.Short && c.approve+c.reject > 0 {
		d.Consensus = c.band().consensus
	}
	if outcome == NeedsRevision && c.band().outcome == Approved {
		d.VetoedBy = c.vetoes
	}
	minority := Reject
	if c.approve < c.reject {
		minority = Approve
	}
	for _, seat := range h.Seats {
		if seat.Voted() {
			_, conditional := r.readWord(seat.Verdict.Verdict)
			d.add(seat, conditional, minority)
		}
	}
	return d
}

func (d *Detail) add(seat aggregate.Seat, conditional bool, minority string) {
	if seat.Word == Approve {
		d.Approving = append(d.Approving, seat.Judge)
	} else {
		d.Rejecting = append(d.Rejecting, seat.Judge)
	}
	if conditional {
		d.Conditional = append(d.Conditional, seat.Judge)
	}
	if seat.Word == minority {
		d.Dissent = append(d.Dissent, Dissent{Judge: seat.Judge, Verdict: seat.Word, View: view(seat.Verdict)})
	}
}

func view(v *events.Verdict) string {
	const longest = 600
	text := v.Reasoning
	for _, list := range [...][]events.Finding{v.Findings, v.Suggestions} {
		if len(list) > 0 {
			text = cmp.Or(text, list[0].Text())
		}
	}
	return prose.Clip(text, longest)
}
