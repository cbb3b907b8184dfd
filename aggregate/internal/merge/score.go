package merge

import (
	"math"
	"strings"
)

// The scores that two findings need in order to count as the same point.
const (
	groupBar  = 0.2
	matchBar  = 0.2
	repeatBar = 0.7 // for two findings of one judge, where one has all the words of the other
)

// How much of a cosine is assumed to be chance, and so is discounted.
const (
	sameSubjectChance = 0.15 // the upper limit when only plain words differ
	shortChance       = 0.3  // the upper limit of the discount for short findings
	foreignChance     = 0.35 // where no stop words are known
	loneChance        = 0.6  // when fewer than two topical words are shared
)

// How place and category scale a score.
const (
	nearLines           = 3
	nearFactor          = 1.05
	otherFileFactor     = 0.6
	otherCategoryFactor = 0.8
	untestedFactor      = 0.3
)

// repeated is the score of a finding that a judge has simply repeated. It is far above any mean of other scores, so such pairs merge first.
const repeated = 8.0

// apart is the score of two docs that must never share a group. Any mean that includes it is infinite too,
// so no third doc can join them.
var apart = math.Inf(-1)

// A link is a pair of docs and its score.
type link struct {
	a, b  int32
	score float64
}

// selectDoc makes a the doc that overlap compares others with, until deselect. It copies a's weights into an array
// indexed by term, so that each comparison reads only the other doc's terms.
func (c *corpus) selectDoc(a int32) {
	for _, t := range c.docs[a].terms {
		c.selected[t.id] = t.weight
	}
}

func (c *corpus) deselect(a int32) {
	for _, t := range c.docs[a].terms {
		c.selected[t.id] = 0
	}
}

// overlap returns the cosine of b and the selected doc, and how many of b's words and subjects they share.
func (c *corpus) overlap(b *doc) (cosine, words float32, subjects int) {
	for _, t := range b.terms {
		if weight := c.selected[t.id]; weight != 0 {
			cosine += float32(weight * t.weight) // The conversion forbids fusing, which rounds differently on some processors.
			words += t.word
			subjects += t.subjects()
		}
	}
	return cosine, words, subjects
}

// likeness scores how similar b's wording is to that of a, the selected doc, from 0 to 1. It also reports whether all
// the words of one are in the other.
func (c *corpus) likeness(a, b *doc) (score float64, contained bool) {
	dot, shared, subjects := c.overlap(b)
	if len(a.terms)+len(b.terms) == 0 && a.title == b.title {
		return 1, true
	}
	cosine := float64(dot)
	if cosine == 0 {
		return 0, false
	}
	contained = float64(shared) > min(a.words, b.words)-0.1
	chance := c.chance(a, b, shared, subjects)
	return max(0, (cosine-chance)/(1-chance)), contained
}

// chance is the cosine that two unrelated docs might reach, given the words and subjects that they share. One shared
// word gives short findings a high cosine, so more is discounted for them. The exception is when they share all their
// subjects: "No rollback plan" and "Rollback strategy is missing" are one point.
func (c *corpus) chance(a, b *doc, words float32, subjects int) float64 {
	chance := max(c.minChance, min(1/math.Sqrt(a.words*b.words), shortChance))
	switch {
	case subjects > 0 && subjects == a.subjects && subjects == b.subjects:
		return min(chance, sameSubjectChance)
	case words < 1.9:
		return loneChance
	case a.foreign || b.foreign:
		return max(chance, foreignChance)
	}
	return chance
}

// affinity scores how well docs i and j belong in one group. Call selectDoc(i) first.
func (c *corpus) affinity(i, j int32) float64 {
	a, b := &c.docs[i], &c.docs[j]
	oneJudge := a.judges.shares(b.judges)
	otherFile := a.place.otherFile(b.place)
	distance := a.place.distance(b.place)
	if oneJudge && (otherFile || distance > 0) || a.title == b.title && (otherFile || distance > nearLines) {
		return apart
	}
	if c.rules.Identity && distinct(a, b) || c.rules.PhraseSwaps && swapsPhrase(a.title, b.title) {
		return apart
	}
	score, contained := c.likeness(a, b)
	switch {
	case c.rules.SameLine && !oneJudge && onOneLine(a.place, b.place) && !swapsSubject(a.title, b.title):
		return scoreOnOneLine(a, b, score*contextFactor(a, b))
	case score == 0 || oneJudge && (!contained || score <= repeatBar) || swapsSubject(a.title, b.title):
		return 0
	case oneJudge:
		return repeated
	}
	return score * contextFactor(a, b)
}

// contextFactor scales a score by two docs' places, their categories and what they say of tests. Being near counts
// for little, because one line often has several problems, and findings about it share its identifiers already.
func contextFactor(a, b *doc) float64 {
	factor := 1.0
	if distance := a.place.distance(b.place); a.place.otherFile(b.place) {
		factor = otherFileFactor
	} else if 0 <= distance && distance <= nearLines {
		factor = nearFactor
	}
	if a.category != "" && b.category != "" && !strings.EqualFold(a.category, b.category) {
		factor *= otherCategoryFactor
	}
	if a.stance.separates(b.stance) {
		factor *= untestedFactor
	}
	return factor
}

// persistence scores doc j as the same finding as doc i in a later attempt. Call selectDoc(i) first.
func (c *corpus) persistence(i, j int32) float64 {
	a, b := &c.docs[i], &c.docs[j]
	score, _ := c.likeness(a, b)
	if score < matchBar || a.place.otherFile(b.place) || swapsSubject(a.title, b.title) {
		return 0
	}
	if c.rules.Identity && replaced(a, b) || c.rules.PhraseSwaps && swapsPhrase(a.title, b.title) {
		return 0
	}
	if distance := a.place.distance(b.place); distance >= 0 {
		score += 0.01 / (1 + float64(distance))
	}
	return score
}
