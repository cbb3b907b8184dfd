package importer

import (
	"bufio"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// readWide reads a table with a row for each item, and a column for each of these judges.
// The user must name the judges, since such a table often has other columns too.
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

// wideVotes calls add with a row's votes. An empty cell is no vote. If all are empty, every judge has failed, so that the item is not lost.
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
