package vote

import (
	"fmt"
	"slices"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Factors are limited to this range, so that the exact product for a full panel stays small enough to compute.
const minFactor, maxFactor = 1e-9, 1e9

// foldTables validates the params of the method Bayes, and folds their names and labels.
func (p *Params) foldTables() (err error) {
	given := p.Labels != nil || p.Prior != nil || p.Likelihoods != nil || p.Others != nil
	switch {
	case p.Method != Bayes && given:
		return events.Invalid.Errorf("params.labels, prior, likelihoods and others are for the method bayes; set params.method to it")
	case p.Method != Bayes:
		return nil
	case len(p.Weights) > 0:
		return events.Invalid.Errorf("params.weights does not go with the method bayes, whose likelihoods weigh the judges; remove it")
	case len(p.Labels) < 2 || len(p.Likelihoods)+len(p.Others) == 0:
		return events.Invalid.Errorf("the method bayes needs two params.labels or more, and params.likelihoods; `gavel calibrate` prints them")
	case len(p.Labels) > MaxLabels:
		return events.TooLarge.Errorf("params.labels has more than %d entries, which is the limit", MaxLabels)
	}
	for i, label := range p.Labels {
		p.Labels[i] = events.Fold(label)
		if p.Labels[i] == "" || slices.Contains(p.Labels[:i], p.Labels[i]) {
			return events.Invalid.Errorf("params.labels[%d] is empty or repeats another; name each label once", i)
		}
	}
	if p.Prior != nil {
		if _, err := p.checkRow("params.prior", p.Prior); err != nil {
			return err
		}
	}
	p.Others, err = p.foldTable("params.others", p.Others)
	if err != nil {
		return err
	}
	p.Likelihoods, err = foldKeys("params.likelihoods", p.Likelihoods, p.foldTable)
	return err
}

func (p *Params) foldTable(field string, table Likelihoods) (Likelihoods, error) {
	return foldKeys(field, table, p.checkRow)
}

func (p *Params) checkRow(field string, row []float64) ([]float64, error) {
	if len(row) != len(p.Labels) || slices.ContainsFunc(row, func(x float64) bool { return !(x >= minFactor && x <= maxFactor) }) {
		return nil, events.Invalid.Errorf("%s must have a number from %v to %v for each of the %d params.labels", field, minFactor, maxFactor, len(p.Labels))
	}
	return row, nil
}

func foldKeys[T any](field string, table map[string]T, check func(field string, value T) (T, error)) (map[string]T, error) {
	folded := make(map[string]T, len(table))
	for _, name := range lists.SortedKeys(table) {
		if _, twice := folded[events.Fold(name)]; twice {
			return nil, events.Invalid.Errorf("%s names %.200q twice, since case does not count; keep one", field, name)
		}
		value, err := check(fmt.Sprintf("%s.%.200s", field, name), table[name])
		if err != nil {
			return nil, err
		}
		folded[events.Fold(name)] = value
	}
	return folded, nil
}
