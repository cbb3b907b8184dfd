package scorecard

import (
	"cmp"
	"math"
	"slices"

	"github.com/gavel/gavel/events"
)

const (
	mostPairs = 10
	// Below these, a correlation is too weak to matter or rests on too few reviews for the test to hold.
	leastCorrelation = 0.2
	leastBothWrong   = 5
)

// mistakes is a table of counts for two judges. The first index is 1 if the first judge was wrong, and the second index likewise.
type mistakes [2][2]int

// errTogether returns the pairs of judges who tend to be wrong together. It considers the events.MaxSeats judges with the most labelled votes.
func errTogether(reviews []Review, judges []Judge) []Pair {
	judges = slices.DeleteFunc(slices.Clone(judges), func(j Judge) bool { return j.Accuracy == nil })
	slices.SortStableFunc(judges, func(a, b Judge) int { return cmp.Compare(b.Accuracy.Of, a.Accuracy.Of) })
	judges = judges[:min(len(judges), events.MaxSeats)]
	n := len(judges)
	pairs := []Pair{}
	for at, m := range countMistakes(reviews, judges) {
		pair := m.pair()
		if pair.BothWrong >= leastBothWrong && pair.Correlation >= leastCorrelation &&
			beyondChance(pair.Correlation*math.Sqrt(float64(pair.Reviews)), n*(n-1)/2) {
			pair.Judges = [2]string{judges[at/n].Judge, judges[at%n].Judge}
			pairs = append(pairs, pair)
		}
	}
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(b.Correlation, a.Correlation) })
	return pairs[:min(len(pairs), mostPairs)]
}

// countMistakes returns a square table by rows, of which only the part above the diagonal is filled.
func countMistakes(reviews []Review, judges []Judge) []mistakes {
	index := make(map[string]int, len(judges))
	for i, j := range judges {
		index[events.Fold(j.Judge)] = i
	}
	type mark struct{ judge, wrong int }
	table := make([]mistakes, len(judges)*len(judges))
	var marks []mark
	for _, r := range reviews {
		marks = marks[:0]
		for _, b := range r.Ballots {
			if i, ok := index[events.Fold(b.Judge)]; ok && r.Truth != "" && b.Answer != "" {
				marks = append(marks, mark{judge: i})
				if b.Answer != r.Truth {
					marks[len(marks)-1].wrong = 1
				}
			}
		}
		slices.SortFunc(marks, func(a, b mark) int { return a.judge - b.judge })
		for i, a := range marks {
			for _, b := range marks[i+1:] {
				table[a.judge*len(judges)+b.judge][a.wrong][b.wrong]++
			}
		}
	}
	return table
}

func (m mistakes) pair() Pair {
	p := Pair{Reviews: m[0][0] + m[0][1] + m[1][0] + m[1][1], BothWrong: m[1][1]}
	n := float64(p.Reviews)
	first := float64(m[1][0] + m[1][1])
	second := float64(m[0][1] + m[1][1])
	if variance := first * (n - first) * second * (n - second); variance > 0 {
		p.Expected = first * second / n
		p.Correlation = n * (float64(p.BothWrong) - p.Expected) / math.Sqrt(variance)
	}
	return p
}
