package importer

import (
	"bufio"
	"cmp"
	"iter"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/reply"
)

// Row is one judge's verdict on one item.
type Row struct {
	Place   Place
	Item    string
	Verdict events.Verdict
}

// Rows yields the verdicts in a vote table, an evaluation tool's results, or JSON objects that each name their item.
// JSON is read a line at a time, and a bad line does not end the sequence.
func (o Options) Rows(name string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		err := o.withFile(name, func(in *bufio.Reader, place Place) error {
			c, err := o.sniffAs(in, place, sniff)
			switch {
			case err != nil:
				return err
			case c.objects != nil:
				o.yieldLines(c.objects, yield)
				return nil
			case c.table == nil && c.evaluated == nil:
				return place.Errorf(`give JSON Lines such as {"item": "q1", "judge": "gpt", "verdict": "pass"}, or a table with the columns item,judge,vote`)
			}
			votes, err := o.votesIn(c, place)
			for _, v := range votes {
				if !yield(v.row(), nil) {
					return nil
				}
			}
			return err
		})
		if err != nil {
			yield(Row{}, err)
		}
	}
}

func (o Options) yieldLines(lines iter.Seq2[object, error], yield func(Row, error) bool) {
	for line, err := range lines {
		var row Row
		if err == nil {
			row, err = o.row(line)
		}
		if !yield(row, err) {
			return
		}
	}
}

// row converts a vote to a Row. A moot vote becomes an abstention. It cannot be left out, because a batch would go on waiting for that seat.
func (v Vote) row() Row {
	if v.moot {
		v.Vote = events.VerdictAbstain
		v.Score = nil
		v.Reasoning = "This assertion holds, but the output failed one that it cannot outvote."
	}
	return Row{v.Place, v.Item, *v.verdict()}
}

func (o Options) row(line object) (Row, error) {
	row := Row{Place: line.place, Item: strings.TrimSpace(cmp.Or(line.Get("item").Text(), line.Get("review").Text(), line.Get("id").Text()))}
	if row.Item == "" {
		return row, line.place.Errorf(`the line does not say which item it is about; add "item" to it`)
	}
	voteAsVerdict(line)
	if err := reply.CheckOtherMembers(line.Node); err != nil {
		return row, line.place.Errorf("%w", err)
	}
	if err := row.Verdict.UnmarshalJSON(line.JSON()); err != nil {
		return row, line.place.Errorf("%w", err)
	}
	row.Verdict.Judge = cmp.Or(row.Verdict.Judge, o.Judge, line.place.stem())
	if row.Verdict.Judge == "" {
		return row, line.place.Errorf(`the line does not say whose verdict it is; add "judge" to it, or give --judge`)
	}
	return row, nil
}
