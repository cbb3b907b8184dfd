package merge

import (
	"regexp"
	"slices"
	"strings"
)

// maxDrift is how many lines a dismissed finding may move and stay dismissed.
const maxDrift = 200

// Covers reports whether a person who dismissed a finding with the given wordings has also dismissed each of items.
// It is far stricter than Group or Match, because a wrong answer hides a problem that nobody has looked at.
func Covers(dismissed, items []Item) bool {
	known := make([]statement, min(len(dismissed), maxBlock))
	for i := range known {
		known[i] = statementOf(dismissed[i])
	}
	for _, item := range items {
		later := statementOf(item)
		if !slices.ContainsFunc(known, func(old statement) bool { return later.keepsFacts(old) && later.restates(old) }) {
			return false
		}
	}
	return len(items) > 0
}

// A statement is one wording of a finding, with its place, rule and advisory ids separated from its words.
type statement struct {
	place         place
	tool, rule    string
	advisories    advisories
	text          string // the title
	title, detail wordSet
	conjunctions  int // in the title
	negated       bool
}

var (
	lineReference = regexp.MustCompile(`(?i)\b(?:lines?\s+|L)\d+(?:\s*[-–]\s*\d+)?\b|(\.[a-z]\w*)(?::\d+)+(?:-\d+)?`)
	conjunction   = regexp.MustCompile(`(?i)\b(?:and|or|also|plus|too|but|as well)\b`)
	negator       = regexp.MustCompile(`(?i)\b(?:not|never)\b|n['’]t\b`)
)

func statementOf(item Item) statement {
	title := withoutReferences(item.Title)
	return statement{
		place:        placeOf(item),
		tool:         item.Tool,
		rule:         item.Rule,
		advisories:   item.Advisories(),
		text:         title,
		title:        wordsOf(title),
		detail:       wordsOf(withoutReferences(item.Detail)),
		conjunctions: len(conjunction.FindAllStringIndex(title, -1)),
		negated:      negator.MatchString(title),
	}
}

func withoutReferences(text string) string {
	if !strings.ContainsAny(text, "-0123456789") {
		return text
	}
	var rest strings.Builder
	for text != "" {
		before, _, after := cutAdvisory(text)
		rest.WriteString(before)
		text = after
	}
	return lineReference.ReplaceAllString(rest.String(), "$1")
}

// keepsFacts reports whether s has the place, the rule and the vulnerability of old.
func (s statement) keepsFacts(old statement) bool {
	bothPlaced := s.place.path != "" && old.place.path != ""
	switch {
	case bothPlaced && !s.place.surelySameFile(old.place) || s.place.distance(old.place) > maxDrift:
		return false
	case s.tool == old.tool && otherRule(s.rule, old.rule):
		return false
	case len(s.advisories)+len(old.advisories) == 0:
		return true
	}
	return s.advisories.shares(old.advisories) && !s.advisories.addsTo(old.advisories)
}

// restates reports whether s says what old said and no more. It may reorder and inflect the words, use synonyms, and either drop
// a few words or add one. It may not both drop and add words, because that is also how a finding on another subject differs.
func (s statement) restates(old statement) bool {
	sameFile := s.place.sameFile(old.place)
	if s.aggravates(old) || !s.detailAgrees(old, sameFile) {
		return false
	}
	if s.text == old.text {
		return true
	}
	added, dropped := s.title.without(old.title), old.title.without(s.title)
	kept := old.title.topical() - dropped.topical()
	switch {
	case kept == 0 || swapsSubject(old.text, s.text):
		return false
	case s.negated != old.negated && added.topical()+dropped.topical() == 0:
		return false // The same words with a "not" say the opposite.
	case len(added) > 0 && len(dropped) > 0:
		return added.topical()+dropped.topical() == 0
	case added.topical() > 0:
		return added.topical() == 1 && kept >= 3 && s.conjunctions <= old.conjunctions
	case sameFile:
		return dropped.topical() <= kept
	}
	return 3*dropped.topical() <= kept
}

// aggravates reports whether s has a word from alarms, such as "production", that old did not have.
func (s statement) aggravates(old statement) bool {
	for _, words := range []wordSet{s.title, s.detail} {
		for word := range words.without(old.title).without(old.detail) {
			if _, ok := alarms[word]; ok {
				return true
			}
		}
	}
	return false
}

// detailAgrees reports whether the two details are about the same thing. Judges reword details freely, so any detail is
// accepted in the same file, or if old has none. Otherwise at least two thirds of the topical words in s's detail must appear in old.
func (s statement) detailAgrees(old statement, sameFile bool) bool {
	if sameFile || len(old.detail) == 0 {
		return true
	}
	return 3*s.detail.without(old.title).without(old.detail).topical() <= s.detail.topical()
}
