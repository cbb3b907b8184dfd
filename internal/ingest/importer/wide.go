package importer

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/gavel/gavel/internal/lib/lists"
)

// WideVotes reads a table with one row an item, and a column for each of these judges. An empty cell is no seat.
// The judges must be named, since such a table tends to have other columns too.
func (o Options) WideVotes(name string, judges []string) (votes []Vote, err error) {
	columns := lists.Map(judges, columnFor)
	err = o.withFile(name, func(in *bufio.Reader, place Place) error {
		text, err := readText(in, place)
		if err != nil {
			return err
		}
		t, found := findHeader(block{text, place.at(1)}, columns...)
		if !found {
			return place.Errorf("%w row is missing; start the table with item,%s", ErrHeader, strings.Join(judges, ","))
		}
		err = t.each(slices.Concat([]string{columnItem}, columns), func(r row) error {
			if r.get(columnItem) == "" {
				return r.place.Errorf("the row has no item; fill it in or remove the row")
			}
			for i, column := range columns {
				if word := r.word(column); word != "" {
					votes = append(votes, Vote{Place: r.place, Item: r.get(columnItem), Judge: norm.NFC.String(strings.TrimSpace(judges[i])), Vote: word, Gold: r.word(columnGold)})
				}
			}
			return nil
		})
		if len(votes) == 0 {
			return cmp.Or(err, place.Errorf("the judges' columns have no votes"))
		}
		return err
	})
	return votes, err
}
