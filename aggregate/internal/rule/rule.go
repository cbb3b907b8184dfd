// Package rule compiles and evaluates a team's own rule: a CEL expression over a decision.
//
// Replay depends on it. A change to what compiles, to a result or to a cost needs a new version of the core's rules.
package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/checker"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/cost"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"
	"cel.dev/cel-go/parser"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/events/wording"
	"github.com/gavel/gavel/internal/lib/lists"
)

const (
	// maxPatternSize bounds the instructions of a regular expression, and so the work for each byte that it reads.
	maxPatternSize = 200
	maxCached      = 1000
	maxErrorBytes  = 300
)

// Rule is a compiled rule. It is safe for concurrent use.
type Rule struct {
	language *language
	// parts are the conditions that && joins at the top. Each is evaluated alone, so that a decision can name those that fail.
	parts []part
}

type part struct {
	text    string
	program interpreter.InterpretableV2
}

type compiled = func() (*Rule, error)

var cache = struct {
	sync.Mutex
	rules map[string]compiled
}{rules: map[string]compiled{}}

// Compile checks a rule. The work is done once for each text, however many reviews have it.
func Compile(text string) (*Rule, error) {
	if len(text) > events.MaxRuleBytes {
		return nil, events.TooLarge.Errorf("rule is %d bytes, with the pipeline's if it has one; the limit is %d", len(text), events.MaxRuleBytes)
	}
	rule, err := cached(text)()
	if err != nil {
		return nil, events.Invalid.Errorf("rule: %v", err)
	}
	return rule, nil
}

func cached(text string) compiled {
	cache.Lock()
	defer cache.Unlock()
	if cache.rules[text] == nil {
		if len(cache.rules) == maxCached {
			clear(cache.rules)
		}
		cache.rules[text] = sync.OnceValues(func() (*Rule, error) { return compile(text) })
	}
	return cache.rules[text]
}

func compile(text string) (*Rule, error) {
	l, err := theLanguage()
	if err != nil {
		return nil, err
	}
	source := common.NewTextSource(text)
	tree, problems := l.parser.Parse(source)
	if err := firstOf(problems); err != nil {
		return nil, err
	}
	// Type checking rewrites the tree, so save the text of each condition first.
	var texts []string
	for _, e := range conditions(tree.Expr()) {
		written, err := parser.Unparse(e, tree.SourceInfo(), parser.WrapOnOperators())
		if err != nil {
			return nil, err
		}
		texts = append(texts, written)
	}
	tree, problems = checker.Check(tree, source, l.checker)
	if err := firstOf(problems); err != nil {
		return nil, err
	}
	if kind := tree.GetType(tree.Expr().ID()); kind.Kind() != types.BoolKind && kind.Kind() != types.DynKind {
		return nil, fmt.Errorf("its type is %s; it must be true or false, as in size(findings) == 0", kind)
	}
	if err := vet(tree); err != nil {
		return nil, err
	}
	rule := &Rule{language: l}
	for i, e := range conditions(tree.Expr()) {
		one := ast.NewCheckedAST(ast.NewAST(e, tree.SourceInfo()), tree.TypeMap(), tree.ReferenceMap())
		program, err := l.interpreter.NewInterpretable(one, interpreter.RegexProgramSizeLimit(maxPatternSize),
			interpreter.CompileRegexConstants(interpreter.MatchesRegexOptimization), interpreter.CostObserver(interpreter.CostTrackerFactory(newBudget)))
		if err != nil {
			return nil, err
		}
		rule.parts = append(rule.parts, part{texts[i], program})
	}
	return rule, nil
}

func conditions(e ast.Expr) []ast.Expr {
	if e.Kind() != ast.CallKind || e.AsCall().FunctionName() != operators.LogicalAnd {
		return []ast.Expr{e}
	}
	return slices.Concat(lists.Map(e.AsCall().Args(), conditions)...)
}

func firstOf(problems *common.Errors) error {
	all := problems.GetErrors()
	if len(all) == 0 {
		return nil
	}
	message := wording.ClipBytes(strings.TrimSuffix(all[0].Message, " (in container '')"), maxErrorBytes)
	if strings.HasPrefix(message, "undeclared reference") {
		message += "; the variables are " + strings.Join(lists.Map(variables, func(v variable) string { return v.name }), ", ")
	}
	at := all[0].Location
	if at.Line() < 1 {
		return errors.New(message)
	}
	return fmt.Errorf("at %d:%d: %s", at.Line(), at.Column()+1, message)
}

func newBudget() (*cost.Tracker, error) {
	return cost.NewTracker(prices{}, cost.TrackerLimit(events.MaxRuleSteps))
}

// Evaluate returns the conditions that are false, and the first error among the others. The rule holds if there is neither.
func (r *Rule) Evaluate(facts *Facts) (unmet []string, failure error) {
	frame, err := interpreter.NewExecutionFrame(facts.activation(r.language.registry))
	if err != nil {
		return nil, err
	}
	// The parts share the frame, and so its budget.
	defer frame.Close()
	for _, p := range r.parts {
		holds, err := p.evaluate(frame)
		if err == nil && !holds {
			unmet = append(unmet, p.text)
		}
		if err != nil && failure == nil {
			failure = fmt.Errorf("%s: %s", p.text, wording.ClipBytes(err.Error(), maxErrorBytes))
		}
	}
	return unmet, failure
}

func (p part) evaluate(frame *interpreter.ExecutionFrame) (holds bool, err error) {
	// The interpreter panics when the budget is spent.
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case cost.LimitExceededError:
			err = fmt.Errorf("the rule takes more than %d steps, which is the limit", events.MaxRuleSteps)
		default:
			err = fmt.Errorf("%v", cause)
		}
	}()
	switch value := p.program.Exec(frame).(type) {
	case types.Bool:
		return bool(value), nil
	case *types.Err:
		return false, value
	default:
		return false, fmt.Errorf("its type is %s, where true or false is needed", value.Type().TypeName())
	}
}
