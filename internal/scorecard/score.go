package scorecard

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// record is a judge's figures while they are being counted.
type record struct {
	Judge
	versions         map[[2]string]*versionRecord
	times            []time.Duration
	agreement, right counter
	// panelOnly counts the labelled reviews that the panel got right and this judge did not. judgeOnly is the reverse. A tie counts in part.
	panelOnly, judgeOnly float64
	// checked says, by id, whether each of the judge's checked findings is real.
	checked map[string]bool
	spent   events.UsageSum
}

// scorer counts a history. Its records are by folded name.
type scorer struct {
	records  map[string]*record
	nominal  nominalAlpha
	interval intervalAlpha
	spent    events.UsageSum
}

// Score returns a history's scorecard.
func Score(h History) Scorecard {
	card := Scorecard{Pipeline: h.Pipeline, Reviews: len(h.Reviews), Partial: h.Partial, Judges: []Judge{}}
	s := scorer{records: map[string]*record{}}
	var right counter
	for _, r := range h.Reviews {
		s.add(r)
		if r.Unusable {
			card.Unusable++
		}
		if r.Truth != "" {
			right.addChance(r.credit())
			if r.Answer == "" {
				card.Panel.Undecided++
			}
		}
	}
	ranked := s.ranked()
	for _, each := range ranked {
		card.Judges = append(card.Judges, each.Judge)
	}
	card.Panel.Usage = s.spent.Total()
	card.Labelled = right.tries
	card.Panel.Accuracy = right.rate()
	card.Panel.Alpha = cmp.Or(s.nominal.value(), s.interval.value())
	card.Panel.Best = best(ranked)
	card.Panel.OnDisputed = onDisputed(h.Reviews)
	card.LabelNext = Suggest(h, cardSuggestions)
	card.Panel.ErrTogether = errTogether(h.Reviews, card.Judges)
	return card
}

func (s *scorer) record(judge string) *record {
	key := events.Fold(judge)
	if s.records[key] == nil {
		s.records[key] = &record{Judge: Judge{Judge: judge}}
	}
	return s.records[key]
}

// choice is one judge's vote on one thing.
type choice struct {
	judge *record
	word  string
}

func (s *scorer) add(r Review) {
	var whole []choice
	var scores []float64
	items := map[string][]choice{}
	credit := r.credit()
	for _, b := range r.Ballots {
		judge := s.record(b.Judge)
		judge.add(r, b, credit)
		if b.Status != events.Missing && !b.Inherited {
			judge.spent.Add(b.Usage)
			s.spent.Add(b.Usage)
		}
		judge.addVersion(r, b)
		for id, word := range b.Items {
			items[id] = append(items[id], choice{judge, word})
		}
		if word := cmp.Or(b.Vote, b.Answer); word != "" {
			whole = append(whole, choice{judge, word})
		}
		if b.Score != nil && b.Vote == "" {
			scores = append(scores, *b.Score)
		}
	}
	for _, finding := range r.Checked {
		s.addChecked(finding)
	}
	// Two scores agree if they are on the same side of the threshold, but alpha is computed from the numbers themselves.
	votes := compare(whole)
	if scores == nil {
		s.nominal.add(votes)
	}
	s.interval.add(scores)
	for _, id := range lists.SortedKeys(items) {
		s.nominal.add(compare(items[id]))
	}
}

// compare records, for each judge, how many of the others chose the same. It returns the tally of the choices.
func compare(choices []choice) tally {
	votes := tally{}
	for _, c := range choices {
		votes[c.word]++
	}
	for _, c := range choices {
		c.judge.agreement.hits += float64(votes[c.word] - 1)
		c.judge.agreement.tries += len(choices) - 1
	}
	return votes
}

// add counts one ballot. credit says how right the panel was on the same review, from 0 to 1.
func (j *record) add(r Review, b Ballot, credit float64) {
	j.Seats++
	switch {
	case b.Status == events.Counted:
		j.Votes++
	case b.Status == events.Failed:
		j.Failed++
	case b.Status == events.Abstained:
		j.Abstained++
	case b.TimedOut:
		j.TimedOut++
	}
	if b.Timed {
		j.times = append(j.times, b.Took)
	}
	if b.Decisive {
		j.Decisive++
	}
	if r.Truth == "" || b.Answer == "" {
		return
	}
	j.right.add(b.Answer == r.Truth)
	if b.Answer == r.Truth {
		j.judgeOnly += 1 - credit
	} else {
		j.panelOnly += credit
	}
}

// ranked completes the records and sorts them by the low end of their accuracy's interval. That keeps a judge with three lucky votes away from the top.
func (s *scorer) ranked() []*record {
	for _, j := range s.records {
		j.Accuracy = j.right.rate()
		j.Usage = j.spent.Total()
		j.Precision = j.precision()
		j.finishVersions()
		if j.agreement.tries > 0 {
			j.Agreement = &j.agreement.rate().Rate
		}
		slices.Sort(j.times)
		if j.times != nil {
			j.Response = &Response{Median: quantile(j.times, 0.5), P95: quantile(j.times, 0.95)}
		}
	}
	low := func(j *record) float64 { return cmp.Or(j.Accuracy, &Rate{Low: -1}).Low }
	return slices.SortedFunc(maps.Values(s.records), func(a, b *record) int {
		return cmp.Or(cmp.Compare(low(b), low(a)), cmp.Compare(b.Votes, a.Votes), cmp.Compare(a.Judge.Judge, b.Judge.Judge))
	})
}

// leadingJudge returns the folded name of the most accurate judge.
func leadingJudge(reviews []Review) string {
	s := scorer{records: map[string]*record{}}
	for _, r := range reviews {
		credit := r.credit()
		for _, b := range r.Ballots {
			s.record(b.Judge).add(r, b, credit)
		}
	}
	if len(s.records) == 0 {
		return ""
	}
	return events.Fold(s.ranked()[0].Judge.Judge)
}

// quantile is by nearest rank, in seconds.
func quantile(sorted []time.Duration, q float64) float64 {
	return sorted[int(math.Ceil(q*float64(len(sorted))))-1].Seconds()
}

// best compares the panel with its best judge by McNemar's test, corrected for having picked the best of many.
func best(ranked []*record) *Best {
	if len(ranked) < 2 || ranked[0].Accuracy == nil {
		return nil
	}
	j := ranked[0]
	// Round, so that floating-point error in a sum of fractions does not count as a gap.
	gap := math.Round((j.judgeOnly-j.panelOnly)*1e6) / 1e6
	z := max(math.Abs(gap)-1, 0) / math.Sqrt(max(j.judgeOnly+j.panelOnly, 1))
	return &Best{
		Judge: j.Judge.Judge, Accuracy: *j.Accuracy, Panel: *newRate(j.right.hits-gap, j.right.tries),
		PanelWorse: gap > 0, Clear: beyondChance(z, len(ranked)),
	}
}
