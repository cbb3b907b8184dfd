package synthesis

import (
	"regexp"

	"github.com/gavel/gavel/events"
)

// Bar is the standard that the work must meet.
type Bar string

// The bars.
const (
	Production Bar = "production" // a high security finding counts as critical
	Standard   Bar = "standard"
	Prototype  Bar = "prototype" // a security finding counts as medium at most
)

// severity is what a finding counts as at this bar. It is empty for a finding that is not rated.
func (b Bar) severity(f events.Source) events.Level {
	switch {
	case b == Production && f.Severity == events.High && isSecurity(f):
		return events.Critical
	case b == Prototype && f.Severity != events.Low && isSecurity(f):
		return events.Medium
	}
	return f.Severity
}

// These words affect outcomes, so changing them needs a new version of the policy. Do not share them with other code.
const attacks = `secur(?:e|ity)|insecure|vulnerab\w+|xss|csrf|ssrf|xxe|rce|cwe|cve|owasp|(?:sql|command|shell|code|prompt|header)[ _-]injection|` +
	`(?:path|directory)[ _-]traversal|cross[ _-]site|privilege[ _-]escalation|auth\w*[ _-]bypass`

var (
	securityCategory = wordsOf(attacks + `|appsec|auth[nz]?|authenticat\w+|authori[sz]\w+|access[ _-]control|secrets?|credentials?|crypto\w*|^injection`)
	securityTitle    = wordsOf(attacks + `|hard-?coded (?:\w+ )?(?:secret|password|credential|key|token)s?|(?:password|token|secret|credential)s? .{0,40}(?:plain|clear)[ -]?text`)
	securityJudge    = wordsOf(`\w*security\w*|appsec|infosec|secops|sec|pentest\w*|sast|semgrep|codeql|snyk\w*|trivy|gosec|bandit|flawfinder|gitleaks`)
	otherLens        = wordsOf(`perf\w*|style|naming|readab\w+|docs?|documentation|test\w*|architect\w*|design|maintainab\w+|correctness|bugs?|` +
		`reliab\w+|quality|scope|data|observab\w+|logging|ux|accessib\w+`)
)

// wordsOf matches any of the alternatives as whole words, also within snake_case.
func wordsOf(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^|[^a-z])(?:` + alternatives + `)(?:$|[^a-z])`)
}

// isSecurity goes by a finding's category or, if it has none, by unmistakable words in its title. Any category from a
// security reviewer counts, such as input-validation, unless it names another subject (otherLens).
func isSecurity(f events.Source) bool {
	if f.Category == "" {
		return securityTitle.MatchString(f.Text)
	}
	return securityCategory.MatchString(f.Category) || securityJudge.MatchString(f.Judge) && !otherLens.MatchString(f.Category)
}
