package aggregate

import (
	"iter"
	"regexp"
	"strings"
	"unicode"

	"github.com/gavel/gavel/events"
)

// A filler is a finding that only says that there is nothing to report. The patterns list every word that one may have. Any
// other word makes the text a real finding, so an unusual filler may be listed by mistake, but a problem is never dropped.
const (
	fillerDegree = `(?:major|minor|significant|serious|blocking|critical|real|other|further|additional|new|notable|obvious|` +
		`apparent|immediate|substantive|specific|particular|known|outstanding|remaining|big|key|actionable|security|performance|correctness|or|and)`
	fillerNoun = `(?:concerns?|issues?|findings?|problems?|suggestions?|blockers?|objections?|bugs?|defects?|risks?|` +
		`vulnerabilities|regressions?|recommendations?|complaints?|red flags|changes (?:needed|required|requested))`
	fillerTail = `(?: (?:(?:were |was )?(?:found|identified|noted|detected|observed|seen|spotted)|needed|really|here|at all|` +
		`to (?:add|report|note|flag|raise|mention)|of (?:note|concern|significance)|worth (?:noting|mentioning|raising|flagging|blocking on)|` +
		`at this (?:time|point|stage)|so far|for now|from me|from my (?:side|end|perspective)|(?:that )?i (?:can|could) (?:see|find)|stands? out|` +
		`from an? \w+ (?:perspective|standpoint)|(?:in|with|for) (?:this|the|these) (?:changes?|diff|patch|pr|pull request|proposal|approach|implementation|code)))*`
	fillerPraise = `(?:a|an|the|this|it|it's|is|are|and|very|overall|all|otherwise|just|looks?|seems?|to me|lgtm|` +
		`simple|small|tiny|trivial|minor|minimal|straightforward|clean|clear|good|great|nice|fine|ok|okay|solid|safe|correct|focused|` +
		`low risk|well (?:tested|written|scoped|structured|documented|done|contained)|(?:docs?|documentation|tests?) only|` +
		`ready to merge|ship it|with (?:good )?tests|tests cover it|covered by tests|changes?|fix|patch|diff|pr|refactor|refactoring|rename|cleanup|update|code|implementation|work|job|everything)`
)

var (
	// denial matches a clause that says there is nothing to report.
	denial = regexp.MustCompile(`^(?:(?:none|nothing|not much|nil|n/a|not applicable|lgtm|looks good(?: to me)?)(?: else)?(?: ` + fillerDegree + `)*` +
		`|(?:(?:there are|there were|i (?:have|see|found)|found) )?no(?: ` + fillerDegree + `)* ` + fillerNoun + `(?: (?:or|and) ` + fillerNoun + `)?` +
		`|no)` + fillerTail + `$`)
	// remark matches a clause of general praise, such as "simple change", which may come with a denial.
	remark = regexp.MustCompile(`^` + fillerPraise + `(?: ` + fillerPraise + `)*$`)
)

// isFiller reports whether a finding only says that there is nothing to say, as "None major. Simple change." does.
func isFiller(f events.Finding) bool {
	const longest = 200
	pointsAtSomething := f.Path != "" || f.Rule != "" || f.Suggestion != "" || f.Replacement != "" || f.Structural
	if pointsAtSomething || f.Severity.Rank() >= events.High.Rank() || len(f.Title)+len(f.Detail) > longest {
		return false
	}
	if !opensLikeFiller(f.Title) {
		return false
	}
	var denied, remarked bool
	for clause := range clausesOf(f.Title + "\n" + f.Detail) {
		switch {
		case denial.MatchString(clause):
			denied = true
		case remark.MatchString(clause):
			remarked = true
		default:
			return false
		}
	}
	return denied || !remarked
}

// fillerWords has every word of the patterns, without a final "s".
var fillerWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(denial.String()+remark.String(), notLetter) {
		words[strings.TrimSuffix(word, "s")] = true
	}
	return words
}()

func notLetter(c rune) bool { return !unicode.IsLetter(c) }

// opensLikeFiller reports whether a text's first words all occur in the patterns. The patterns are slow, and this rules
// out nearly every finding first. It stops at "from", after which any word may come: "none from a testing perspective".
func opensLikeFiller(text string) bool {
	for word := range strings.SplitSeq(text, " ") {
		if word == "" || strings.ContainsFunc(word, notLetter) {
			break
		}
		word = strings.ToLower(word)
		if word == "from" {
			break
		}
		if !fillerWords[strings.TrimSuffix(word, "s")] {
			return false
		}
	}
	return true
}

// clausesOf splits a text at its punctuation into clauses of lower-case words, without Markdown's emphasis.
func clausesOf(text string) iter.Seq[string] {
	text = strings.ReplaceAll(strings.ToLower(text), " - ", ",")
	return func(yield func(string) bool) {
		for clause := range strings.FieldsFuncSeq(text, endsClause) {
			words := strings.FieldsFunc(clause, endsWord)
			if len(words) > 0 && !yield(strings.Join(words, " ")) {
				return
			}
		}
	}
}

func endsClause(c rune) bool {
	return !unicode.IsLetter(c) && strings.ContainsRune(".,;:!()\n–—", c)
}

func endsWord(c rune) bool {
	return unicode.IsSpace(c) || !unicode.IsLetter(c) && strings.ContainsRune("*_-✅✓👍", c)
}
