package merge

import (
	"regexp"
	"strings"
	"unicode"
)

const (
	// sameDefect is added to the score of two findings that describe one defect on one line. It is above groupBar, so it is enough to merge them.
	sameDefect = 0.4
	// longestRange is the most lines that a finding may span and still be treated as pointing at each of them.
	longestRange = 10
)

// onOneLine reports whether two findings point at the same line of the same file.
func onOneLine(p, q place) bool {
	return p.gap(q) == 0 && p.sameFile(q) && max(p.end-p.line, q.end-q.line) < longestRange
}

// A claim is what a title says about its line.
type claim struct {
	kinds kindSet
	// names are the words of the code that it quotes, and words are all the others.
	names, words wordSet
}

var (
	// codeName matches quoted text, an identifier of several parts, a selector or a call.
	codeName = regexp.MustCompile("`[^`]+`" + `|\B'[^' ]+'\B|"[^" ]+"|\b\w*(?:[a-z][A-Z]|\w_\w|\w\w\.[A-Za-z]\w)[\w.]*|\b\w+\(\)`)
	// ruleCode matches a linter's code for a rule, such as G201, which other judges do not use.
	ruleCode = regexp.MustCompile(`\b[A-Z]{1,4}\d{3,4}\b`)
)

// claim reads a doc's claim when it is first needed, as few findings share a line.
func (d *doc) claim() *claim {
	const opening = 200 // Only this many bytes are read. The rest is usually consequences and advice.
	if d.cachedClaim == nil {
		title := withoutReferences(head(d.title, opening))
		if strings.ContainsAny(title, "0123456789") {
			title = ruleCode.ReplaceAllString(title, "")
		}
		names, prose := splitNames(title)
		d.cachedClaim = &claim{
			kinds: kindsOf(title + " " + head(d.rule, maxLabel)),
			names: wordsOf(strings.Join(names, " ")),
			words: wordsOf(strings.Join(prose, " ")),
		}
	}
	return d.cachedClaim
}

// splitNames separates the code that a title quotes from its other words. The pattern is slow, so it runs only on words
// that could be a name. A title with backticks is not split into words first, because a quote may span several.
func splitNames(title string) (names, prose []string) {
	parts := []string{title}
	if mayHoldName(title) && !strings.Contains(title, "`") {
		parts = strings.Split(title, " ")
	}
	for _, part := range parts {
		if mayHoldName(part) {
			names = append(names, codeName.FindAllString(part, -1)...)
			part = codeName.ReplaceAllString(part, " ")
		}
		prose = append(prose, part)
	}
	return names, prose
}

func mayHoldName(text string) bool {
	return strings.ContainsAny(strings.TrimSuffix(text, "."), "`'\"_.(") || text != "" && strings.ContainsFunc(text[1:], unicode.IsUpper)
}

// scoreOnOneLine corrects the wording score of two judges' findings on the same line, which can be wrong in both
// directions. It is too low when a linter's terse message and a model's description of the same defect share few words.
// It is too high when two different defects quote the same names from the line's code.
func scoreOnOneLine(a, b *doc, wording float64) float64 {
	x, y := a.claim(), b.claim()
	fewest := min(x.words.topical(), y.words.topical())
	shared := x.words.topicalIn(y.words)
	closeWording := shared >= 2 && 2*shared >= fewest
	otherKind := x.kinds != 0 && y.kinds != 0 && x.kinds&y.kinds == 0
	switch {
	case a.advisories.shares(b.advisories):
		return sameDefect + wording
	case a.stance.separates(b.stance) || x.ignoresNamesOf(y) && y.ignoresNamesOf(x):
		return wording
	case x.kinds&y.kinds != 0 || closeWording && !otherKind:
		return sameDefect + wording
	case otherKind || shared == 0 && fewest > 0:
		return 0
	}
	return wording
}

// ignoresNamesOf reports whether other quotes code that c does not mention at all.
func (c *claim) ignoresNamesOf(other *claim) bool {
	return other.names.topical() > 0 && other.names.topicalIn(c.names)+other.names.topicalIn(c.words) == 0
}
