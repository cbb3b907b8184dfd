package learn

import (
	"math"
	"slices"
)

const (
	mostRounds = 100
	// tolerance is the mean change in an item's probabilities at which the fit stops.
	tolerance = 1e-4
	// smoothing is how many pseudo-votes each judge gets for each label, distributed like the votes of all the
	// judges. It keeps a judge with few votes from ruling a label out.
	smoothing = 1.0
)

// dawidSkene fits each judge's confusion matrix by expectation maximisation, starting from the shares of the
// votes. An item with a known truth stays fixed at that label.
func dawidSkene(d *data, items []item) *model {
	width := len(d.labels)
	allowed := candidates(d, items)
	posteriors := newMatrix(len(items), width)
	for i, it := range items {
		if it.truth != unknown {
			posteriors.row(i)[it.truth] = 1
			continue
		}
		for _, c := range it.cells {
			posteriors.row(i)[d.cells[c].label]++
		}
		for k, votes := range posteriors.row(i) {
			posteriors.row(i)[k] = math.Log(votes) + allowed.row(i)[k]
		}
		softmax(posteriors.row(i))
	}
	m := confusions(d, items, posteriors)
	scores := make([]float64, width)
	for range mostRounds {
		change := 0.0
		for i, it := range items {
			if it.truth != unknown {
				continue
			}
			copy(scores, m.prior)
			addTo(scores, allowed.row(i))
			for _, c := range it.cells {
				addTo(scores, m.rows.row(c))
			}
			softmax(scores)
			for k, old := range posteriors.row(i) {
				change += math.Abs(scores[k] - old)
			}
			copy(posteriors.row(i), scores)
		}
		m = confusions(d, items, posteriors)
		if change <= tolerance*float64(len(items)) {
			break
		}
	}
	return m
}

// candidates returns a row for each item, with 0 for a label that may be its truth and minus infinity for any other.
//
// Nothing else in the model ties a class to its label. Left free, the class of a rare vote such as "tie" comes to
// mean "the judges disagree", and wins every hard item. So a label is a candidate only where a judge voted for it,
// and only if it leads, or has two votes, on some item. A label that is some item's known truth is always a candidate.
func candidates(d *data, items []item) matrix {
	width := len(d.labels)
	rows := newMatrix(len(items), width)
	known := make([]bool, width)
	supported := make([]bool, width)
	for i, it := range items {
		if it.truth != unknown {
			known[it.truth] = true
		}
		votes := rows.row(i)
		for _, c := range it.cells {
			votes[d.cells[c].label]++
		}
		enough := min(slices.Max(votes), 2)
		for k, n := range votes {
			supported[k] = supported[k] || n >= enough
		}
	}
	for at, votes := range rows.values {
		rows.values[at] = math.Inf(-1)
		if k := at % width; known[k] || supported[k] && votes > 0 {
			rows.values[at] = 0
		}
	}
	return rows
}

// confusions is the maximisation step: the likeliest model, given each item's probabilities.
func confusions(d *data, items []item, posteriors matrix) *model {
	width := len(d.labels)
	m := &model{kind: DawidSkene, prior: make([]float64, width), rows: newMatrix(len(d.cells), width), others: newMatrix(width, width)}
	for i, it := range items {
		addTo(m.prior, posteriors.row(i))
		for _, c := range it.cells {
			addTo(m.rows.row(c), posteriors.row(i))
		}
	}
	byJudge := newMatrix(len(d.judges), width)
	byCrowd := make([]float64, width)
	for c, each := range d.cells {
		addTo(byJudge.row(each.judge), m.rows.row(c))
		addTo(m.others.row(each.label), m.rows.row(c))
		addTo(byCrowd, m.rows.row(c))
	}
	for at, count := range m.others.values {
		m.others.values[at] = (count + 1/float64(width)) / (byCrowd[at%width] + 1)
	}
	for c, each := range d.cells {
		row := m.rows.row(c)
		crowd := m.others.row(each.label)
		totals := byJudge.row(each.judge)
		for k, count := range row {
			row[k] = math.Log((count + smoothing*crowd[k]) / (totals[k] + smoothing))
		}
	}
	for at, p := range m.others.values {
		m.others.values[at] = math.Log(p)
	}
	for k, count := range m.prior {
		m.prior[k] = math.Log(count + 1)
	}
	return m
}
