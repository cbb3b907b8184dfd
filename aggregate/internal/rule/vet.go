package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/parser"

	"github.com/gavel/gavel/events"
)

// words has every value of the fields that have a fixed set of them.
var words = map[string][]string{
	"severity": {string(events.Critical), string(events.High), string(events.Medium), string(events.Low)},
	"status":   {string(events.Counted), string(events.Failed), string(events.Abstained), string(events.Missing)},
	"standing": {
		string(events.StandingReported), string(events.StandingUnconfirmed), string(events.StandingOutOfScope),
		string(events.StandingRefuted), string(events.StandingIgnored),
	},
}

// vet refuses an expression that type-checks but has no bound on its cost, or is surely a mistake.
func vet(checked *ast.AST) error {
	for _, e := range ast.MatchDescendants(ast.NavigateAST(checked), ast.AllMatcher()) {
		var err error
		switch e.Kind() {
		case ast.StructKind:
			err = errors.New("it builds an object; compare single fields instead")
		case ast.ListKind, ast.MapKind:
			err = vetContainer(e)
		case ast.CallKind:
			err = vetCall(checked, e.AsCall())
		default:
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// vetContainer allows only constants. A list that held a variable twice could double a value's size at each level.
func vetContainer(e ast.NavigableExpr) error {
	// The macro "filter" adds each entry to its result as a list of one.
	if parent, ok := e.Parent(); ok && parent.AsCall().FunctionName() == operators.Add && parent.AsCall().Args()[0].AsIdent() == parser.HiddenAccumulatorName {
		return nil
	}
	if slices.ContainsFunc(e.Children(), func(child ast.NavigableExpr) bool { return child.Kind() != ast.LiteralKind }) {
		return errors.New(`a list or map that is written out may hold only constants, as in ["critical", "high"]`)
	}
	return nil
}

func vetCall(checked *ast.AST, call ast.CallExpr) error {
	args := call.Args()
	switch call.FunctionName() {
	case overloads.Matches:
		if args[len(args)-1].Kind() != ast.LiteralKind {
			return errors.New("the pattern of matches must be a constant")
		}
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		if fieldOf(checked, args[0]) == "severity" || fieldOf(checked, args[1]) == "severity" {
			return errors.New(`severities would be compared by the alphabet; list them, as in f.severity in ["critical", "high"]`)
		}
	case operators.Equals, operators.NotEquals, operators.In:
		return errors.Join(vetWords(fieldOf(checked, args[0]), args[1]), vetWords(fieldOf(checked, args[1]), args[0]))
	}
	return nil
}

// fieldOf names the variable, or the field of a judge or a finding, that an expression reads. Otherwise it returns "".
func fieldOf(checked *ast.AST, e ast.Expr) string {
	if e.Kind() == ast.SelectKind && checked.GetType(e.AsSelect().Operand().ID()).Kind() == types.StructKind {
		return e.AsSelect().FieldName()
	}
	if name := e.AsIdent(); name == "approved" || name == "scores" {
		return name
	}
	return ""
}

// vetWords refuses a constant that the field can never equal. Otherwise a rule that forbids "Critical" findings, with a capital, would always hold.
func vetWords(field string, constants ast.Expr) error {
	for _, e := range append([]ast.Expr{constants}, constants.AsList().Elements()...) {
		literal, isText := e.AsLiteral().(types.String)
		word := string(literal)
		switch {
		case !isText:
		case words[field] != nil && !slices.Contains(words[field], word):
			return fmt.Errorf("%s is never %.40q; it is one of %s", field, word, strings.Join(words[field], ", "))
		case slices.Contains([]string{"name", "verdict", "theme", "judges", "approved", "scores"}, field) && word != events.Fold(word):
			return fmt.Errorf("a rule sees names, verdicts and themes in lower case; write %.40q", events.Fold(word))
		}
	}
	return nil
}
