// Package api_test holds the public Go API against its record in go.txt.
package api_test

import (
	"fmt"
	"go/types"
	"path"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/gavel/gavel/internal/lib/golden"
)

const module = "github.com/gavel/gavel"

func TestThePublicAPIOnlyGrows(t *testing.T) {
	names, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedFiles}, module+"/...")
	if err != nil {
		t.Fatal(err)
	}
	var public []string
	for _, p := range names {
		if p.Name != "main" && len(p.GoFiles) > 0 && !strings.Contains(p.PkgPath+"/", "/internal/") {
			public = append(public, p.PkgPath)
		}
	}
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, public...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load the packages:", err)
	}
	var features []string
	for _, p := range loaded {
		for _, name := range p.Types.Scope().Names() {
			for _, feature := range describe(p.Types.Scope().Lookup(name)) {
				if strings.Contains(feature, "internal/") {
					t.Errorf("%s exposes an internal type: %s", p.PkgPath, feature)
				}
				features = append(features, strings.TrimPrefix(p.PkgPath, path.Dir(module)+"/")+": "+feature)
			}
		}
	}
	golden.Promises(t, "go.txt", features)
}

// describe gives a line for each thing that a program may rely on. A struct may
// gain fields, so each has a line; an interface may not, so it has one for all.
func describe(object types.Object) (features []string) {
	if !object.Exported() {
		return nil
	}
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", object.Name(), text(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{"var " + object.Name() + " " + text(object.Type())}
	case *types.Func:
		return []string{"func " + object.Name() + strings.TrimPrefix(text(object.Type()), "func")}
	}
	name := "type " + object.Name()
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		features = append(features, name+" struct")
		for i := range underlying.NumFields() {
			if field := underlying.Field(i); field.Exported() {
				features = append(features, strings.TrimSpace(fmt.Sprintf("%s, field %s %s %s", name, field.Name(), text(field.Type()), underlying.Tag(i))))
			}
		}
	case *types.Interface:
		var methods []string
		for method := range underlying.Methods() {
			methods = append(methods, method.Name()+strings.TrimPrefix(text(method.Type()), "func"))
		}
		return []string{name + " interface { " + strings.Join(methods, "; ") + " }"}
	default:
		features = append(features, name+" "+text(underlying))
	}
	for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
		if method.Obj().Exported() {
			features = append(features, name+", method "+method.Obj().Name()+strings.TrimPrefix(text(method.Type()), "func"))
		}
	}
	return features
}

// text leaves out a function's parameter names, which no caller relies on.
func text(t types.Type) string {
	if signature, ok := t.(*types.Signature); ok && signature.TypeParams() == nil {
		t = types.NewSignatureType(nil, nil, nil, unnamed(signature.Params()), unnamed(signature.Results()), signature.Variadic())
	}
	return types.TypeString(t, func(p *types.Package) string {
		if strings.Contains(p.Path(), "/internal/") {
			return p.Path()
		}
		return p.Name()
	})
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range tuple.Variables() {
		vars = append(vars, types.NewParam(0, nil, "", v.Type()))
	}
	return types.NewTuple(vars...)
}
