package aggregate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
)

// The patterns list every word that a filler may have. Any other word makes the text a finding, so an unusual filler
// is listed by mistake, but a problem is never dropped.
const (
	fillerDegree = `(?:major|minor|significant|serious|blocking|critical|real|other|further|additional|new|notable|obvious|` +
		`apparent|immediate|substantive|specific|particular|known|outstanding|remaining|big|key|actionable|security|performance|correctness|or|and)`
	fillerNoun = `(?:concerns?|issues?|findings?|problems?|suggestions?|blockers?|objections?|bugs?|defects?|risks?|` +
		`vulnerabilities|regressions?|recommendations?|complaints?|red flags|changes (?:needed|required|requested))`
	fillerTail = `(?: (?:(?:were |was )?(?:found|identified|noted|detected|observed|seen|spotted)|needed|really|here|at all|` +
		`to (?:add|report|note|flag|raise|mention)|of (?:note|concern|significance)|worth (?:noting|mentioning|raising|flagging)|` +
		`at this (?:time|point|stage)|so far|for now|from me|from my (?:side|end|perspective)|(?:that )?i (?:can|could) (?:see|find)|stands? out|` +
		`from an? \w+ (?:perspective|standpoint)|(?:in|with|for) (?:this|the|these) (?:changes?|diff|patch|pr|pull request|proposal|code)))*`
	fillerPraise = `(?:a|an|the|this|it|it's|is|are|and|very|overall|all|otherwise|just|looks?|seems?|to me|lgtm|` +
		`simple|small|tiny|trivial|minor|minimal|straightforward|clean|clear|good|great|nice|fine|ok|okay|solid|safe|correct|focused|` +
		`low risk|well (?:tested|written|scoped|structured|documented|done|contained)|(?:docs?|documentation|tests?) only|` +
		`ready to merge|ship it|changes?|fix|patch|diff|pr|refactor|refactoring|rename|cleanup|update|code|implementation|work|job|everything)`
)

var (
	// denial matches a clause that says there is nothing to report.
	denial = regexp.MustCompile(`^(?:(?:none|nothing|nil|n/a|not applicable|lgtm|looks good(?: to me)?)(?: else)?(?: ` + fillerDegree + `)*` +
		`|(?:(?:there are|there were|i (?:have|see|found)|found) )?no(?: ` + fillerDegree + `)* ` + fillerNoun + `(?: (?:or|and) ` + fillerNoun + `)?` +
		`|no)` + fillerTail + `$`)
	// remark matches a clause of the small talk that may come with a denial.
	remark    = regexp.MustCompile(`^` + fillerPraise + `(?: ` + fillerPraise + `)*$`)
	clauseEnd = regexp.MustCompile(`[.,;:!()\n–—]|\s-+\s`)
)

// isFiller reports whether a finding only says that there is nothing to say, as "None major. Simple change." does.
func isFiller(f events.Finding) bool {
	const longest = 200
	pointsAtSomething := f.Path != "" || f.Rule != "" || f.Suggestion != "" || f.Replacement != "" || f.Structural
	if pointsAtSomething || f.Severity.Rank() >= events.High.Rank() || len(f.Title)+len(f.Detail) > longest {
		return false
	}
	clauses := clausesOf(f.Title + "\n" + f.Detail)
	if len(clauses) > 0 && !slices.ContainsFunc(clauses, denial.MatchString) {
		return false
	}
	return !slices.ContainsFunc(clauses, func(clause string) bool { return !denial.MatchString(clause) && !remark.MatchString(clause) })
}

// clausesOf splits a text at its punctuation into clauses of lower-case words, without Markdown's emphasis.
func clausesOf(text string) []string {
	var clauses []string
	for _, clause := range clauseEnd.Split(strings.ToLower(text), -1) {
		words := strings.FieldsFunc(clause, func(c rune) bool { return strings.ContainsRune(" \t\r\u00a0*_-✅✓👍", c) })
		if len(words) > 0 {
			clauses = append(clauses, strings.Join(words, " "))
		}
	}
	return clauses
}
