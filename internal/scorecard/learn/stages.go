package learn

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/vote"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// stageEnds are how many judges have been asked at the end of each stage. Most items
// stop early, so the first stages are small, and the later ones save round trips.
var stageEnds = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 40, 64}

// Regular reports whether nearly every judge has a seat on nearly every item, so that stages can name their judges.
func Regular(items []Item) bool {
	const nearlyAll = 0.95
	judges := map[string]bool{}
	seats := 0
	for _, it := range items {
		for _, v := range it.Votes {
			judges[events.Fold(v.Judge)] = true
		}
		for _, judge := range it.Silent {
			judges[events.Fold(judge)] = true
		}
		seats += len(it.Votes) + len(it.Silent)
	}
	return float64(seats) >= nearlyAll*float64(len(judges)*len(items))
}

// staging is the data for learning stages.
type staging struct {
	*data
	// costs are by judge, with a mean of about 1.
	costs []float64
	// named says that stages name their judges. Otherwise they take an item's own judges, in a learned order.
	named bool
	// most is the number of judges that the stages may ask about one item.
	most int
}

// FitStages learns a rule, the order in which to ask the judges, and the confidence at which to stop.
// Costs are those of one call, by folded name. A judge who has none costs the mean of the others.
func FitStages(items []Item, costs map[string]float64) (Rule, error) {
	s := staging{data: index(voted(items)), named: Regular(items), most: usuallyEnough}
	switch {
	case len(labelled(s.items)) == 0:
		return Rule{}, errors.New("no labelled item has a vote, so stages cannot be learned")
	case len(s.labels) < 2 || !s.tabular():
		return Rule{}, fmt.Errorf("stages are learned for 2 to %d labels, and the votes have %d; write params.stages with an agreement", vote.MaxLabels, len(s.labels))
	}
	s.costs = relativeCosts(s.judges, costs)
	order := s.order(s.items)
	holdouts := s.holdouts()
	fit := choose(s.data, s.usable(s.items, order))
	if s.needsMoreJudges(fit, holdouts) {
		s.most = events.MaxSeats
		fit = choose(s.data, s.usable(s.items, order))
	}
	m := fit(s.data, s.usable(s.items, order))
	for i, r := range holdouts {
		holdouts[i].model = fit(s.data, s.usable(r.rest, r.order))
	}
	ends := s.ends(order)
	plain := m.plain(s.data)
	curves := s.curves(plain, ends, holdouts)
	// Add the held-out items' paths. On the items that were used to choose them, the first judges agree with the last stage misleadingly often.
	paths := s.paths(s.items, m, plain, order, ends, curves)
	for _, r := range holdouts {
		paths = append(paths, s.paths(r.held, r.model, plain, r.order, ends, curves)...)
	}
	return s.rule(m, order.judges, ends, curves, paths), nil
}

// enoughToOrder is how many items it takes to order judges and to set thresholds.
const enoughToOrder = 3000

func relativeCosts(judges []string, known map[string]float64) []float64 {
	// Give even a free judge a small cost, because asking it still takes time.
	const least = 0.001
	var sum, count float64
	for _, judge := range judges {
		if cost, ok := known[events.Fold(judge)]; ok {
			sum += cost
			count++
		}
	}
	return lists.Map(judges, func(judge string) float64 {
		cost, ok := known[events.Fold(judge)]
		if !ok || sum == 0 {
			return 1
		}
		return max(cost*count/sum, least)
	})
}

// ranking is an order of asking. judges lists the judges in that order, and places maps each judge to its position.
type ranking struct{ judges, places []int }

func (s staging) order(items []item) ranking {
	items = sample(items, enoughToOrder)
	first := pick(s.data, items, s.costs)
	rest := lists.Filter(rank(s.data, items, s.costs), func(j int) bool { return !slices.Contains(first, j) })
	order := ranking{judges: append(first, rest...), places: make([]int, len(s.judges))}
	for place, j := range order.judges {
		order.places[j] = place
	}
	return order
}

// holdout is some held-out items, and an order learned from the rest. It keeps lucky judges from seeming more reliable than they are.
type holdout struct {
	held, rest []item
	order      ranking
	// model is fitted to the rest, once its kind has been chosen.
	model *model
}

func (s staging) holdouts() (all []holdout) {
	heldOut(sample(s.items, enoughItems), func(held, rest []item) {
		all = append(all, holdout{held: held, rest: rest, order: s.order(rest)})
	})
	return all
}

// needsMoreJudges reports whether all the judges together beat the first few by two standard errors on held-out items, as many weak ones do.
func (s staging) needsMoreJudges(fit fitter, holdouts []holdout) bool {
	if s.widest() <= s.most {
		return false
	}
	var all, few []bool
	for _, r := range holdouts {
		ofAll := fit(s.data, r.rest)
		ofFew := fit(s.data, s.usable(r.rest, r.order))
		for i, cut := range s.usable(r.held, r.order) {
			all = append(all, ofAll.predict(s.data, r.held[i]) == cut.truth)
			few = append(few, ofFew.predict(s.data, cut) == cut.truth)
		}
	}
	return advantage(all, few) > 2
}

// widest is the most judges that one item can be given.
func (s staging) widest() int {
	if s.named {
		return len(s.judges)
	}
	return slices.Max(lists.Map(s.items, func(it item) int { return len(it.cells) + len(it.silent) }))
}

// usable returns the items with the votes that stages in this order could ask for.
func (s staging) usable(items []item, order ranking) []item {
	return lists.Map(items, func(it item) item { return s.ask(it, order, []int{s.most})[0].item })
}

// ends returns stageEnds up to the most judges that an item can be given.
// A last stage without a vote gives no result, so one that often has none is merged with the stage before it.
func (s staging) ends(order ranking) []int {
	const often = 0.01
	most := min(s.widest(), s.most)
	ends := append(lists.Filter(stageEnds, func(end int) bool { return end < most }), most)
	items := sample(s.items, enoughToOrder)
	for len(ends) > 1 {
		lastTwo := ends[len(ends)-2:]
		silent := lists.Count(items, func(it item) bool { return s.ask(it, order, lastTwo)[1].silent })
		if float64(silent) <= often*float64(len(items)) {
			break
		}
		ends = append(ends[:len(ends)-2], most)
	}
	return ends
}

// asked is an item as it stands at the end of a stage.
type asked struct {
	item
	cost    float64
	quorate bool
	// silent says that the stage has judges of its own, and that none of them voted.
	silent bool
}

// ask returns the item as it would stand at the end of each stage.
func (s staging) ask(it item, order ranking, ends []int) []asked {
	votes := make(map[int]int, len(it.cells))
	for _, c := range it.cells {
		votes[s.cells[c].judge] = c
	}
	seats := order.judges
	if !s.named {
		seats = slices.AppendSeq(slices.Clone(it.silent), maps.Keys(votes))
		slices.SortFunc(seats, func(a, b int) int { return order.places[a] - order.places[b] })
	}
	var seated, voted int
	return lists.Map(ends, func(end int) asked {
		a := asked{item: item{truth: it.truth}}
		judges := seats[:min(end, len(seats))]
		for _, j := range judges {
			a.cost += s.costs[j]
			if c, ok := votes[j]; ok {
				a.cells = append(a.cells, c)
			}
		}
		a.quorate = 2*len(a.cells) > len(judges)
		a.silent = len(judges) > seated && len(a.cells) == voted
		seated = len(judges)
		voted = len(a.cells)
		return a
	})
}

// curves fits each stage's confidence.
func (s staging) curves(plain bool, ends []int, holdouts []holdout) []vote.Curve {
	guesses := make([][]guess, len(ends))
	for _, r := range holdouts {
		for _, it := range r.held {
			for stage, a := range s.ask(it, r.order, ends) {
				guesses[stage] = append(guesses[stage], r.model.guess(s.data, a.item, plain))
			}
		}
	}
	return lists.Map(guesses, fitCurve)
}

// rule writes the stages. A stage at which no item stops is merged with the next.
func (s staging) rule(m *model, order, ends []int, curves []vote.Curve, paths []path) Rule {
	// The params name this many judges at most, so that they fit in an event.
	const longestOrder = 1000
	if s.named {
		order = order[:ends[len(ends)-1]]
	}
	rule := m.ruleFor(s.data, order)
	p := &rule.Params
	p.SkipOthers = true
	names := lists.Map(order, func(j int) string { return s.judges[j] })
	if !s.named {
		p.Order = names[:min(len(names), longestOrder)]
	}
	from := 0
	for i, threshold := range thresholds(paths) {
		if threshold == never {
			continue
		}
		stage := aggregate.Stage{Size: ends[i] - from, Confidence: new(threshold)}
		if s.named {
			stage = aggregate.Stage{Judges: names[from:ends[i]], Confidence: new(threshold)}
		}
		p.Stages = append(p.Stages, stage)
		p.Calibration = append(p.Calibration, m.curveInParams(s.data, curves[i]))
		from = ends[i]
	}
	rule.Confidences = lists.Map(paths, func(p path) float64 {
		return slices.MaxFunc(p, func(a, b stop) int { return cmp.Compare(a.confidence, b.confidence) }).confidence
	})
	return rule
}
