package rule

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"cel.dev/cel-go/checker"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/containers"
	"cel.dev/cel-go/common/decls"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/stdlib"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
	"cel.dev/cel-go/parser"

	"github.com/gavel/gavel/internal/lib/lists"
)

// language is the part of CEL that a rule may use. It is put together from cel-go's
// lower packages, because package cel would also link in text/template and much else.
type language struct {
	parser      *parser.Parser
	registry    *types.Registry
	checker     *checker.Env
	interpreter interpreter.Interpreter
}

// ordered names an internal function that wraps the range of every loop, to fix its order. The @ keeps a rule from calling it.
const ordered = "@ordered"

var theLanguage = sync.OnceValues(newLanguage)

func newLanguage() (*language, error) {
	const maxDepth = 40
	reader, parserErr := parser.NewParser(parser.Macros(macros()...), parser.PopulateMacroCalls(true),
		parser.MaxRecursionDepth(maxDepth), parser.ErrorRecoveryLimit(1))
	tags := types.ParseStructTags(true)
	registry, registryErr := types.NewRegistry(types.NativeTypeFor[Judge](tags), types.NativeTypeFor[Finding](tags))
	anything := types.NewTypeParamType("T")
	order, orderErr := decls.NewFunction(ordered, decls.Overload(ordered, []*types.Type{anything}, anything, decls.UnaryBinding(inOrder)))
	if err := errors.Join(parserErr, registryErr, orderErr); err != nil {
		return nil, err
	}
	functions := append(slices.DeleteFunc(slices.Clone(stdlib.Functions()), isAboutTime), order)
	env, err := checker.NewEnv(containers.DefaultContainer, registry, checker.CrossTypeNumericComparisons(true))
	if err != nil {
		return nil, err
	}
	failures := []error{env.AddFunctions(functions...), env.AddIdents(lists.Map(variables, variable.declaration)...)}
	dispatcher := interpreter.NewDispatcher()
	for _, function := range functions {
		bindings, err := function.Bindings()
		failures = append(failures, err, dispatcher.Add(bindings...))
	}
	attributes := interpreter.NewAttributeFactory(containers.DefaultContainer, registry, registry)
	return &language{
		parser: reader, registry: registry, checker: env,
		interpreter: interpreter.NewInterpreter(dispatcher, containers.DefaultContainer, registry, registry, attributes),
	}, errors.Join(failures...)
}

// isAboutTime picks out the functions on dates, some of which would read the machine's table of time zones.
func isAboutTime(function *decls.FunctionDecl) bool {
	name := function.Name()
	return strings.HasPrefix(name, "get") || name == overloads.TypeConvertTimestamp || name == overloads.TypeConvertDuration
}

// macros are CEL's own, with loops in a fixed order. The macro "map" is left out, because it can build a huge value at little cost.
func macros() []parser.Macro {
	var kept []parser.Macro
	for _, macro := range parser.AllMacros {
		switch {
		case macro.Function() == operators.Map:
		case macro.IsReceiverStyle():
			expand := func(helper parser.ExprHelper, target ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
				return macro.Expander()(helper, helper.NewCall(ordered, target), args)
			}
			kept = append(kept, parser.NewReceiverMacro(macro.Function(), macro.ArgCount(), expand))
		default:
			kept = append(kept, macro)
		}
	}
	return kept
}

// inOrder turns a map into its sorted keys. Go's random order could change a result, an error or the cost.
func inOrder(value ref.Val) ref.Val {
	mapper, isMap := value.(traits.Mapper)
	if !isMap {
		return value
	}
	var keys []ref.Val
	for each := mapper.Iterator(); each.HasNext() == types.True; {
		keys = append(keys, each.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if order := cmp.Compare(a.Type().TypeName(), b.Type().TypeName()); order != 0 {
			return order
		}
		order, _ := a.(traits.Comparer).Compare(b).(types.Int) // a key is a string, a number or a bool
		return int(order)
	})
	return types.NewRefValList(types.DefaultTypeAdapter, keys)
}
