package importer

import (
	"cmp"
	"fmt"

	"github.com/gavel/gavel/events"
)

// order is the order in which a judge saw a pair.
type order int

const (
	noOrder order = iota
	original
	swapped
)

// orders are the words of the order column. Any other cell is ignored, since a table may use that name for something else.
var orders = map[string]order{"ab": original, "original": original, "ba": swapped, "swapped": swapped}

// answerAt turns the vote "first" or "second" into the answer that was shown there. It returns any other vote as it is.
func (o order) answerAt(vote string) string {
	switch {
	case o == original && vote == "first", o == swapped && vote == "second":
		return "a"
	case o == original && vote == "second", o == swapped && vote == "first":
		return "b"
	}
	return vote
}

// pairs collects the votes that have an order. If a judge has several rows for one item in the same order, the last one counts.
type pairs struct {
	index map[[2]string]int
	all   [][2]*Vote
}

func (p *pairs) add(v Vote) {
	if p.index == nil {
		p.index = map[[2]string]int{}
	}
	seat := [2]string{v.Item, events.Fold(v.Judge)}
	i, known := p.index[seat]
	if !known {
		i = len(p.all)
		p.index[seat] = i
		p.all = append(p.all, [2]*Vote{})
	}
	p.all[i][v.order-original] = &v
}

// votes returns one vote for each judge and item.
func (p *pairs) votes() (votes []Vote) {
	for _, pair := range p.all {
		if pair[0] == nil || pair[1] == nil {
			votes = append(votes, *cmp.Or(pair[0], pair[1]))
		} else {
			votes = append(votes, inBothOrders(*pair[0], *pair[1]))
		}
	}
	return votes
}

// inBothOrders makes one vote of two. The judge abstains unless it gave the same vote both times.
func inBothOrders(first, second Vote) Vote {
	first.Gold = cmp.Or(first.Gold, second.Gold)
	second.Gold = first.Gold
	for _, stance := range []events.Stance{events.StanceFailed, events.StanceAbstains} {
		for _, v := range []Vote{first, second} {
			if v.Vote != "" && events.StanceOf(v.Vote) == stance {
				return v
			}
		}
	}
	first.BothOrders = true
	switch {
	case first.Vote != second.Vote:
		first.Reasoning = fmt.Sprintf("It voted %q, and %q with the pair swapped.", first.Vote, second.Vote)
		first.Vote = events.VerdictAbstain
		first.Score = nil
	case first.Score != nil && second.Score != nil:
		first.Score = new(*first.Score/2 + *second.Score/2)
	}
	return first
}
