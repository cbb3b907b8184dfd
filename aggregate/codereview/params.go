package codereview

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gavel/gavel/aggregate/internal/policykit"
	"github.com/gavel/gavel/events"
)

// Scope says which findings belong to the change under review. A finding with no place always does.
type Scope string

// The scopes, narrowest first.
const (
	ScopeAdded Scope = "added" // on a line that the change adds
	ScopeHunks Scope = "hunks" // on a line that the diff shows
	ScopeFiles Scope = "files" // in a file that the change touches
	ScopeAll   Scope = "all"
)

// FailOnNone is the value of Params.FailOn with which no finding fails the gate.
const FailOnNone events.Level = "none"

// maxRules bounds each list of rules, since every finding is compared with every rule.
const maxRules = 1000

// Params are the policy's settings.
type Params struct {
	// FailOn is the least severity of a reported finding that fails the gate. The default is high.
	FailOn events.Level `json:"fail_on,omitempty"`
	// Scope is ScopeHunks by default. It applies only to a review that is opened with changes.
	Scope Scope `json:"scope,omitempty"`
	// Severity replaces the severities that judges gave. The first rule that matches a finding applies.
	Severity []SeverityRule `json:"severity,omitempty"`
	// Ignore lists what is neither reported nor blocking.
	Ignore []Ignore `json:"ignore,omitempty"`
	// Precision is, by judge, the share of its findings that turn out to be real. `gavel calibrate` measures it.
	Precision map[string]float64 `json:"precision,omitempty"`
	// Verify asks the verifier role about each blocking or unconfirmed finding before the review is decided.
	Verify bool `json:"verify,omitzero"`
	// VerifyTimeout is how long the verifier has for one request. The default is the review's timeout.
	VerifyTimeout events.Duration `json:"verify_timeout,omitzero"`
}

// SeverityRule gives a severity to the findings that match all of its Tool, Rule and Path that are set.
type SeverityRule struct {
	// Tool is a scanner's or a judge's name, and Rule a tool's rule id. In both, * stands for any text.
	Tool string `json:"tool,omitempty"`
	Rule string `json:"rule,omitempty"`
	// Path is a file or a folder, from the repository's root. * stands for part of a name, and ** for any folders.
	Path  string       `json:"path,omitempty"`
	Level events.Level `json:"level"`
}

// Ignore excuses the findings that match all of its Finding, Tool, Rule and Path that are set.
type Ignore struct {
	// Finding is a merged finding's id, which needs a Path, or the whole title that a judge gave it.
	Finding string `json:"finding,omitempty"`
	// Tool, Rule and Path are as in a SeverityRule.
	Tool   string `json:"tool,omitempty"`
	Rule   string `json:"rule,omitempty"`
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason"`
	// Expires is the last day, in UTC and written as 2030-01-31, on which a review that opens applies the rule.
	Expires string `json:"expires,omitempty"`
}

// normalise validates the params, fills in defaults, and folds names.
func (p *Params) normalise() error {
	p.Scope = cmp.Or(Scope(events.Fold(string(p.Scope))), ScopeHunks)
	if !slices.Contains([]Scope{ScopeAdded, ScopeHunks, ScopeFiles, ScopeAll}, p.Scope) {
		return events.Invalid.Errorf("params.scope is %.40q; use added, hunks, files or all", p.Scope)
	}
	p.FailOn = cmp.Or(events.Level(events.Fold(string(p.FailOn))), events.High)
	if p.FailOn != FailOnNone {
		level, ok := events.ParseLevel(string(p.FailOn))
		if !ok {
			return events.Invalid.Errorf("params.fail_on is %.40q; use critical, high, medium, low or none", p.FailOn)
		}
		p.FailOn = level
	}
	if timeout := time.Duration(p.VerifyTimeout); timeout != 0 && (timeout < events.MinTimeout || timeout > events.MaxTimeout) {
		return events.Invalid.Errorf("params.verify_timeout is %s; give a time from %s to 90 days", p.VerifyTimeout, events.MinTimeout)
	}
	if len(p.Severity) > maxRules || len(p.Ignore) > maxRules {
		return events.TooLarge.Errorf("params.severity and params.ignore may each have %d rules; join some with *", maxRules)
	}
	for i, rule := range p.Ignore {
		if err := rule.Check(); err != nil {
			return events.Invalid.Errorf("params.ignore[%d] %v", i, err)
		}
	}
	var err error
	p.Precision, err = policykit.FoldNumbers("params.precision", p.Precision, 1, "give a share from 0 to 1, such as 0.6")
	return cmp.Or(p.normaliseSeverity(), err)
}

func (p *Params) normaliseSeverity() error {
	for i := range p.Severity {
		rule := &p.Severity[i]
		field := "params.severity[" + strconv.Itoa(i) + "]"
		if isBlank(rule.Tool + rule.Rule + rule.Path) {
			return events.Invalid.Errorf("%s would match every finding; give it a tool, a rule or a path", field)
		}
		level, _ := events.ParseLevel(string(rule.Level))
		if level == "" {
			return events.Invalid.Errorf("%s.level is %.40q; use critical, high, medium or low", field, rule.Level)
		}
		rule.Level = level
	}
	return nil
}

var findingID = regexp.MustCompile(`^\s*[0-9a-fA-F]{8}\s*$`)

// Check validates an ignore rule. The error's text follows the rule's name in a sentence.
func (i Ignore) Check() error {
	switch {
	case isBlank(foldTitle(i.Finding) + i.Tool + i.Rule + i.Path):
		return events.Invalid.Errorf("would match every finding; give it a finding, a rule, a tool or a path")
	case findingID.MatchString(i.Finding) && isBlank(i.Path):
		return events.Invalid.Errorf("has a finding's id, which a finding in another file could share; add its path, or give its title")
	case isBlank(i.Reason):
		return events.Invalid.Errorf("has no reason; say why, for whoever reads the report")
	}
	if _, err := time.Parse(time.DateOnly, i.Expires); i.Expires != "" && err != nil {
		return events.Invalid.Errorf("expires on %.40q; write a day as 2030-01-31", i.Expires)
	}
	return nil
}

func (i Ignore) expiredAt(t time.Time) bool {
	return i.Expires != "" && t.UTC().Format(time.DateOnly) > i.Expires
}

// blocks reports whether a reported finding of this severity fails the gate.
func (p *Params) blocks(level events.Level) bool {
	return p.FailOn != FailOnNone && level.Rank() >= p.FailOn.Rank()
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }
