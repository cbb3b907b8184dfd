package importer

import (
	"bufio"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// WideVotes reads a table with one row per item, and a column for each of these judges. An empty cell is no vote.
// The caller must name the judges, since such a table often has other columns too.
func (o Options) WideVotes(name string, judges []string) (votes []Vote, err error) {
	err = o.withFile(name, func(in *bufio.Reader, place Place) error {
		t, err := readWide(in, place, judges)
		if err != nil {
			return err
		}
		votes, err = t.lastVotes()
		votes = slices.DeleteFunc(votes, func(v Vote) bool { return v.unasked })
		if err == nil && len(votes) == 0 {
			return place.Errorf("the judges' columns have no votes")
		}
		return err
	})
	return votes, err
}

func readWide(in *bufio.Reader, place Place, judges []string) (*table, error) {
	text, err := readText(in, place)
	if err != nil {
		return nil, err
	}
	columns := lists.Map(judges, columnFor)
	t, found := findHeader(block{text, place.at(1)}, columns...)
	if !found {
		return nil, place.missingHeader("item," + strings.Join(judges, ","))
	}
	t.judgeColumns = columns
	t.judges = lists.Map(judges, func(judge string) string { return norm.NFC.String(strings.TrimSpace(judge)) })
	return t, nil
}

// wideVotes calls add with a row's votes. If it has none, every judge has failed, so that the item is not lost.
func (t *table) wideVotes(r row, add func(Vote)) error {
	if r.get(columnItem) == "" {
		return r.place.Errorf("the row has no item; fill it in or remove the row")
	}
	unasked := !slices.ContainsFunc(t.judgeColumns, func(column string) bool { return r.word(column) != "" })
	for i, column := range t.judgeColumns {
		v := Vote{Place: r.place, Item: r.get(columnItem), Judge: t.judges[i], Gold: r.word(columnGold), order: orders[r.word(columnOrder)], unasked: unasked}
		v.Vote = v.order.answerAt(r.word(column))
		if unasked || failureCell.MatchString(v.Vote) {
			v.Vote = events.VerdictFailed
		}
		if v.Vote != "" {
			add(v)
		}
	}
	return nil
}
