package importer

import (
	"cmp"
	"strings"

	"github.com/gavel/gavel/events"
)

// maxItemJudges is how many judges a table may name for one item. It is far above the limit of
// seats, and only keeps a table whose columns are mixed up from filling the memory.
const maxItemJudges = 5000

// addTable reads one review per item. If the table has an error, none of its reviews is yielded, since any of them may be missing a row.
//
// A row goes straight to a review that another kind of file has begun, and otherwise into the index.
// So an item's indexed rows always come before the other messages of its review.
func (c *collector) addTable(t *table, place Place) error {
	if t.has(columnGold) && !t.has(columnJudge) && t.judges == nil {
		return place.Errorf("%w table as votes, which have one row per vote and the columns item,judge,vote; name a column for each judge with --judge-columns; labels go to gavel calibrate --labels", errUnknown)
	}
	var indexed *indexedTable
	var previous string
	begun := map[*Review]bool{}
	var ordered pairs
	err := t.votes(func(vote Vote, offset int) {
		if review := c.byID[vote.Item]; review != nil {
			review.addVote(vote, &ordered)
			begun[review] = true
		} else if vote.Item != previous {
			if indexed == nil {
				indexed = c.index.addTable(t, len(c.held))
			}
			c.index.addRun(vote.Item, run{indexed, offset})
		}
		previous = vote.Item
	})
	if err == nil {
		for _, vote := range ordered.votes() {
			review := c.byID[vote.Item]
			review.Messages = append(review.Messages, vote.message())
		}
		return nil
	}
	if indexed != nil {
		indexed.broken = true
	}
	for review := range begun {
		review.broken = true
	}
	return err
}

// addVote adds a vote to the review, unless it must wait in ordered for the judge's vote in the other order.
func (r *Review) addVote(vote Vote, ordered *pairs) {
	if vote.order == noOrder {
		r.Messages = append(r.Messages, vote.message())
	} else {
		ordered.add(vote)
	}
}

func (v Vote) message() Message { return Message{Place: v.Place, Sender: v.Judge, Data: v.verdict()} }

func (v Vote) verdict() *events.Verdict {
	return &events.Verdict{
		Judge: v.Judge, Verdict: v.Vote, Reasoning: v.Reasoning, Score: v.Score,
		Model: v.Model, PromptVersion: v.PromptVersion, BothOrders: v.BothOrders,
	}
}

// releaseTable yields the reviews that were first met in a table.
func (c *collector) releaseTable(t *indexedTable) {
	for first := range t.waitingRuns {
		if c.stopped {
			return
		}
		review, err := c.takeRows(first)
		review = c.joinLater(review)
		switch {
		case review.broken:
		case err != nil:
			c.emit(nil, err)
		default:
			c.release(review)
		}
	}
}

// takeRows builds a review from the indexed rows about a run's item.
func (c *collector) takeRows(first run) (review *Review, err error) {
	var ordered pairs
	for vote, t := range c.index.take(first) {
		if review == nil {
			review = &Review{ID: strings.Clone(vote.Item), Named: true, Place: vote.Place, Described: true}
			review.Implied.Policy = policyVote
		}
		review.addVote(vote, &ordered)
		review.broken = review.broken || t.broken
		if review.broken {
			break
		}
		if len(review.Messages)+len(ordered.all) < 2*maxItemJudges {
			continue
		}
		// Replaced votes are dropped now and then, so that they cannot fill the memory.
		err = cmp.Or(c.keepLastVotes(review), err)
		if len(review.Messages)+len(ordered.all) > maxItemJudges {
			return review, review.Place.Errorf("%.80q has votes from more than %d judges, and a review has at most %d seats; check that the item and judge columns are not swapped", review.ID, maxItemJudges, events.MaxSeats)
		}
	}
	for _, vote := range ordered.votes() {
		review.Messages = append(review.Messages, vote.message())
	}
	return review, err
}

// joinLater adds what later files of other kinds say about a table's review.
func (c *collector) joinLater(review *Review) *Review {
	later := c.byID[review.ID]
	if later == nil {
		return review
	}
	later.joined = true
	review.Messages = append(review.Messages, later.Messages...)
	review.broken = review.broken || later.broken
	if later.opening != nil {
		review.opening = later.opening
		review.Opened = later.Opened
		review.Place = later.Place
	}
	return review
}
