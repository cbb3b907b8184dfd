package merge

import (
	"math"
	"strings"
)

// The scores at which two findings are one point.
const (
	groupBar  = 0.2
	matchBar  = 0.2
	repeatBar = 0.7 // for one judge's findings, of which one has all the other's words
)

// The share of a cosine that is put down to chance.
const (
	sameSubjectLuck = 0.15 // at most, when only plain words differ
	shortLuck       = 0.3  // at most, for being short
	foreignLuck     = 0.35 // where no stop words are known
	loneLuck        = 0.6  // when fewer than two topical words are shared
)

// How place and category scale a score.
const (
	nearLines           = 3
	nearFactor          = 1.05
	otherFileFactor     = 0.6
	otherCategoryFactor = 0.8
	untestedFactor      = 0.3
)

// repeated is the score of an outright repeat. No mean of other scores comes near it.
const repeated = 8.0

// apart is the score of two docs that must never share a group. It survives averaging.
var apart = math.Inf(-1)

// A link is a pair of docs and its score.
type link struct {
	a, b  int32
	score float64
}

// A presence is a term's part in the doc that is in focus. It is all zero for a term that the doc lacks, so
// that overlap can multiply where it would have to branch, and no processor can predict which words two texts share.
type presence struct{ weight, one float32 }

// focus makes a the doc that likeness compares others with, until blur.
func (c *corpus) focus(a int32) {
	for _, t := range c.docs[a].terms {
		c.focused[t.id] = presence{t.weight, 1}
	}
}

func (c *corpus) blur(a int32) {
	for _, t := range c.docs[a].terms {
		c.focused[t.id] = presence{}
	}
}

// overlap compares b with a, which is in focus: their cosine, and the words and subjects that they share.
func (c *corpus) overlap(b *doc) (dot, shared float32, subjects int) {
	focused := c.focused
	for _, t := range b.terms {
		p := focused[t.id]
		dot += float32(p.weight * t.weight) // The conversion forbids fusing, which rounds differently on some processors.
		t.word *= p.one
		shared += t.word
		subjects += t.subjects()
	}
	return dot, shared, subjects
}

// likeness scores the wording of b against that of a, which is in focus, from 0 to 1. It also reports whether all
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
	luck := c.luck(a, b, shared, subjects)
	return max(0, (cosine-luck)/(1-luck)), contained
}

// luck is the cosine that two docs may owe to chance, given the words and subjects that they share. Short findings
// reach a high one by a single word, so they must clear more, unless they have no other subject: "No rollback plan"
// and "Rollback strategy is missing" are one point.
func (c *corpus) luck(a, b *doc, words float32, subjects int) float64 {
	luck := max(c.doubt, min(1/math.Sqrt(a.words*b.words), shortLuck))
	switch {
	case subjects > 0 && subjects == a.subjects && subjects == b.subjects:
		return min(luck, sameSubjectLuck)
	case words < 1.9:
		return loneLuck
	case a.foreign || b.foreign:
		return max(luck, foreignLuck)
	}
	return luck
}

// affinity scores docs i, which is in focus, and j as members of one group.
func (c *corpus) affinity(i, j int32) float64 {
	a, b := &c.docs[i], &c.docs[j]
	oneJudge := a.judges.and(b.judges) != judgeSet{}
	otherFile, distance := a.place.otherFile(b.place), a.place.distance(b.place)
	if oneJudge && (otherFile || distance > 0) || a.title == b.title && (otherFile || distance > nearLines) {
		return apart
	}
	if c.rules.Identity && distinct(a, b) || c.rules.PhraseSwaps && swapsPhrase(a.title, b.title) {
		return apart
	}
	score, contained := c.likeness(a, b)
	switch {
	case c.rules.SameLine && !oneJudge && onOneLine(a.place, b.place) && !swapsSubject(a.title, b.title):
		return scoreOnOneLine(a, b, score*setting(a, b))
	case score == 0 || oneJudge && (!contained || score <= repeatBar) || swapsSubject(a.title, b.title):
		return 0
	case oneJudge:
		return repeated
	}
	return score * setting(a, b)
}

// setting weighs what two docs say besides their wording. Being near counts for little: one line often has several
// problems, and findings about it share its identifiers already.
func setting(a, b *doc) float64 {
	factor := 1.0
	if distance := a.place.distance(b.place); a.place.otherFile(b.place) {
		factor = otherFileFactor
	} else if 0 <= distance && distance <= nearLines {
		factor = nearFactor
	}
	if a.category != "" && b.category != "" && !strings.EqualFold(a.category, b.category) {
		factor *= otherCategoryFactor
	}
	if a.stance.parts(b.stance) {
		factor *= untestedFactor
	}
	return factor
}

// persistence scores doc j as a later form of doc i, which is in focus.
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
