package importer

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/gavel/gavel/internal/ingest/evallog"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

func isZip(in *bufio.Reader) bool {
	head, _ := in.Peek(len(evallog.ZipMark))
	return string(head) == evallog.ZipMark
}

func sniffZip(in *bufio.Reader, place Place) (content, error) {
	data, err := io.ReadAll(in)
	if err != nil {
		return content{}, place.failed(err)
	}
	items, err := evallog.ReadArchive(data)
	if err != nil {
		return content{}, place.Errorf("%w", err)
	}
	return content{evaluated: items}, nil
}

// evalLog returns the splitter's first object if it is an evaluation tool's output. first is nil if that object is not valid JSON.
func (s *splitter) evalLog(first *jsondoc.Node) *jsondoc.Node {
	if first == nil {
		first, _ = jsondoc.Parse(evallog.WithoutNaN(s.text)) // the caller reports any other fault
	}
	if !evallog.Recognize(first) {
		return nil
	}
	return first
}

func (s *splitter) readEvalLog(log *jsondoc.Node, place Place) (content, error) {
	items, err := evallog.Read(log)
	if err != nil {
		return content{}, place.Errorf("%w", err)
	}
	for range s.objects {
		return content{}, s.place.Errorf("something follows the evaluation's results; give each run a file of its own")
	}
	return content{evaluated: items}, nil
}

// evalVotes returns an item's votes. If Options.Judge is set, there is one vote, which is the tool's own result.
func (o Options) evalVotes(item evallog.Item, place Place) (votes []Vote) {
	if o.Judge != "" {
		item.Overall.Judge = o.Judge
		item.Votes = []evallog.Vote{item.Overall}
	}
	place.Field = item.ID
	for _, v := range item.Votes {
		votes = append(votes, Vote{Place: place, Item: item.ID, Judge: v.Judge, Vote: v.Vote, Reasoning: v.Reasoning, Score: v.Score, moot: v.Moot})
	}
	return votes
}

// addEvaluated reads one review per item. Two runs may use the same ids for different outputs, so they must not
// share a review. If an id repeats, all of the later run's ids get a prefix such as "run 2/".
func (c *collector) addEvaluated(items []evallog.Item, place Place) {
	c.runs++
	prefix := ""
	if slices.ContainsFunc(items, func(item evallog.Item) bool { return c.evaluated[item.ID] }) {
		prefix = fmt.Sprintf("run %d/", c.runs)
		c.warnf(place, "an earlier run has the same ids, so these reviews' ids start with %q", prefix)
	}
	for _, item := range items {
		c.evaluated[item.ID] = true
		review := c.named(prefix+item.ID, place)
		review.Described = true
		review.Implied.Policy = policyVote
		for _, v := range c.evalVotes(item, place) {
			if !v.moot {
				review.Messages = append(review.Messages, v.message())
			}
		}
	}
}
