package scorecard

import (
	"errors"
	"fmt"

	"github.com/gavel/gavel/internal/ingest/importer"
)

// FromFiles reads a table of votes and, if labelsFile is set, one of labels. columns names the judges' columns, if each judge has its own.
func FromFiles(files importer.Options, votesFile, labelsFile string, columns []string) (h History, err error) {
	if votesFile == importer.Stdin && labelsFile == importer.Stdin {
		return h, errors.New("only one of the votes and the labels can come from standard input; name a file for the other")
	}
	votes, err := readVotes(files, votesFile, columns)
	if err != nil {
		return h, err
	}
	var rows []importer.Label
	if labelsFile != "" {
		rows, err = files.LabelRows(labelsFile)
		if err != nil {
			return h, err
		}
	}
	labels := map[string]string{}
	disputed := map[string]bool{}
	for _, row := range rows {
		labels[row.Item] = row.Gold
		disputed[row.Item] = row.Disputed
	}
	h, unmatched, err := FromTable(votes, labels)
	switch {
	case err != nil:
		return h, err
	case labelsFile != "" && unmatched == len(labels):
		return h, fmt.Errorf("%s labels no item of %s; the item columns must have the same ids, in the same case", labelsFile, votesFile)
	case unmatched > 0:
		files.Warn(fmt.Sprintf("%d of the %d labels in %s are for items that have no votes", unmatched, len(labels), labelsFile))
	}
	for _, doubt := range h.Doubts() {
		files.Warn(doubt)
	}
	h.SetDisputedAside(func(r *Review) bool { return disputed[r.ID] })
	return h, nil
}

func readVotes(files importer.Options, name string, judgeColumns []string) ([]importer.Vote, error) {
	files.JudgeColumns = judgeColumns
	votes, err := files.Votes(name)
	if errors.Is(err, importer.ErrHeader) && len(judgeColumns) == 0 {
		err = fmt.Errorf("%w\nIf each judge has a column of its own, name those with --judge-columns.", err) //nolint:staticcheck // a second line for the user
	}
	return votes, err
}
