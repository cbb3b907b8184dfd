package panel

import (
	"iter"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/events"
)

const (
	// unlisted is the index of a strength that is not from its judge's list of strengths.
	unlisted = -1
	// mostPraise is how many strengths one reasoning or suggestion may yield.
	mostPraise = 5
	// longestPraise is the longest clause, in bytes, that can be praise. A longer one probably says other things too.
	longestPraise = 240
)

type tone uint8

const (
	subject tone = iota // any word that is not in the lexicon
	empty               // says nothing specific, as in "Looks good to me"
	warm                // praise in any text
	mild                // praise in reasoning, but a wish in a suggestion: "clear error messages"
	cold                // a denial, a fault or a wish
	command             // a verb that makes a clause an instruction when it comes first
)

var tones = new(lexicon[tone]).
	define(warm, `good great excellent solid elegant elegantly nice nicely impressive brilliant superb outstanding love loved i-like kudos
		well-designed well-structured well-scoped well-tested well-thought well-done well-chosen well-written`).
	define(mild, `well clean cleanly clear strong sound robust realistic sensible smart clever thorough thoughtful comprehensive efficient
		modern innovative forward-thinking adequate adequately achievable simple straightforward readable maintainable valuable pragmatic intuitive`).
	define(cold, `no not never nor none nothing without cannot t too lack* miss* need* must should would could might may if unless until once only
		require* recommend* suggest* please concern* worry* risk* risky problem* issue* flaw* bug* fail* failure* poor poorly bad weak wrong broken
		unclear insufficient overkill hardly barely less more far-from instead rather unfortunately violate* violation* vulnerable vulnerability*
		leak* breaks attacker* danger dangerous slow expensive lose* loss crash* objection* doubt* regression* claim* supposedly
		good-to nice-to great-to idea-to good-luck good-chance good-enough great-deal clear-text`).
	define(command, `add use make consider write create define provide ensure implement document include introduce try prefer pick choose
		adopt give build design extract move replace remove avoid start switch set put find get follow aim establish split show return expose offer`).
	define(empty, `a an the this that it its is are s was be to me i of and all very really quite pretty overall otherwise look* seem* sounds
		work job idea proposal change stuff lgtm as-well well-known well-over well-under`)

// findPraise returns the praise in the voting judges' reasoning and suggestions,
// and the suggestions other than those that are praise and nothing else.
func findPraise(h aggregate.Hearing) (praise, suggestions []events.Source) {
	for _, seat := range h.Seats {
		if seat.Voted() {
			praise, _ = appendPraise(praise, seat.Judge, seat.Verdict.Reasoning, mild)
		}
	}
	suggestions = slices.DeleteFunc(h.Suggestions(), func(s events.Source) (whole bool) {
		praise, whole = appendPraise(praise, s.Judge, s.Text, warm)
		return whole && s == events.Source{Judge: s.Judge, Index: s.Index, Text: s.Text, EarlierRules: s.EarlierRules}
	})
	return praise, suggestions
}

// appendPraise adds a text's praising clauses, and reports whether it had those and no others.
func appendPraise(praise []events.Source, judge, text string, faintest tone) ([]events.Source, bool) {
	var found, all int
	for clause := range clauses(text) {
		all++
		if found < mostPraise && praises(clause, faintest) {
			found++
			praise = append(praise, events.Source{Judge: judge, Index: unlisted, Text: clause})
		}
	}
	return praise, found > 0 && found == all
}

// praises reports whether a clause praises something in particular. It says no when in doubt,
// because a complaint that is shown as a strength misleads, and missed praise does not.
func praises(clause string, faintest tone) bool {
	if len(clause) > longestPraise || strings.HasSuffix(clause, "?") {
		return false
	}
	first := true
	var kind, specific bool
	for t := range tones.read(clause) {
		if t == cold || t == command && first {
			return false
		}
		first = false
		kind = kind || t == warm || t == faintest
		specific = specific || t == subject || t == command
	}
	return kind && specific
}

// turns are the words at which a sentence may switch from praise to criticism.
var turns = []string{" but ", " however", " though ", " although ", " yet ", " except "}

// clauses yields a text's sentences, split again at semicolons and turns.
func clauses(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end, next := clauseEnd(text)
			clause := strings.Trim(text[:end], " \t\r,-*•")
			text = text[next:]
			if clause != "" && !yield(clause) {
				return
			}
		}
	}
}

// clauseEnd returns where a text's first clause ends, and where the next one starts.
func clauseEnd(text string) (end, next int) {
	for i := range len(text) {
		switch text[i] {
		case '\n', ';':
			return i, i + 1
		case '.', '!', '?':
			if i+1 < len(text) && text[i+1] > ' ' || strings.HasSuffix(text[:i], "e.g") || strings.HasSuffix(text[:i], "i.e") {
				continue
			}
			if text[i] == '?' {
				return i + 1, i + 1
			}
			return i, i + 1
		case ' ':
			for _, turn := range turns {
				if len(text)-i >= len(turn) && text[i+1] == turn[1] && strings.HasPrefix(text[i:], turn) {
					return i, i + len(turn)
				}
			}
		}
	}
	return len(text), len(text)
}
