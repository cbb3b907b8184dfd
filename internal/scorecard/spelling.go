package scorecard

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gavel/gavel/internal/lib/lists"
)

func (h History) words() map[string]bool {
	voted := map[string]bool{}
	for _, r := range h.Reviews {
		for _, b := range r.Ballots {
			voted[b.Answer] = true
		}
	}
	return voted
}

// firstSpellings returns, for each number among the words, the spelling of it that sorts first.
func firstSpellings(words map[string]bool) map[float64]string {
	byValue := map[float64]string{}
	for _, word := range lists.SortedKeys(words) {
		if value, err := strconv.ParseFloat(word, 64); err == nil && byValue[value] == "" {
			byValue[value] = word
		}
	}
	return byValue
}

// respell spells a numeric label as the votes spell it, because a data frame with an empty cell saves 1 as 1.0.
func (h History) respell() {
	voted := h.words()
	byValue := firstSpellings(voted)
	for i, r := range h.Reviews {
		if value, err := strconv.ParseFloat(r.Truth, 64); err == nil && !voted[r.Truth] && byValue[value] != "" {
			h.Reviews[i].Truth = byValue[value]
		}
	}
}

// unvotedLabel returns the commonest label that no judge voted for anywhere, such as "n/a", and how many items have it.
func (h History) unvotedLabel(voted map[string]bool) (label string, items int) {
	unvoted := tally{}
	for _, r := range h.Reviews {
		if r.Truth != "" && !voted[r.Truth] {
			unvoted[r.Truth]++
			if unvoted[r.Truth] > items {
				label = r.Truth
				items = unvoted[r.Truth]
			}
		}
	}
	return label, items
}

// emptyCellWords are how R, data frames, databases and spreadsheets write an empty cell.
var emptyCellWords = []string{"na", "n/a", "#n/a", "nan", "<na>", "null", `\n`, "-", "#value!", "#ref!", "#div/0!"}

// Doubts warns of words in a table that may be read differently from how they were meant. Any word can be a vote, so none is an error.
func (h History) Doubts() (all []string) {
	voted := h.words()
	byValue := firstSpellings(voted)
	for _, word := range lists.SortedKeys(voted) {
		value, err := strconv.ParseFloat(word, 64)
		switch other := byValue[value]; {
		case slices.Contains(emptyCellWords, word):
			all = append(all, fmt.Sprintf("%q is read as a vote like any other; leave the cell empty for no vote or no label", word))
		case err == nil && other != "" && other != word:
			all = append(all, fmt.Sprintf("%.40q and %.40q are read as different votes; if they are the same, spell them alike", other, word))
		}
	}
	if label, items := h.unvotedLabel(voted); items > 0 {
		all = append(all, fmt.Sprintf("no judge ever voted %.40q, which %d of the items have as their label, so every judge is wrong there; leave the cell empty for no label", label, items))
	}
	const most = 5
	return all[max(len(all)-most, 0):]
}
