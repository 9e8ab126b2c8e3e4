// Package builtins adds fleetvet's functions to OPA: Kubernetes' own
// validators, and exact arithmetic on integers of any size.
//
// Call Register before compiling a policy that uses them. A wrong argument is
// an evaluation error, which OPA treats as undefined unless the query sets
// rego.StrictBuiltinErrors.
package builtins

import (
	"fmt"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// builtin is one row of the table from which registration and the reference derive.
type builtin struct {
	name        string
	description string
	signature   *types.Function
	call        func(args []*ast.Term) (*ast.Term, error)
}

func table() []builtin {
	return slices.Concat(
		metadataBuiltins,
		formatBuiltins,
		syntaxBuiltins,
		quantityBuiltins,
		podSecurityBuiltins,
		bigintBuiltins,
		shapeBuiltins,
	)
}

var register = sync.OnceFunc(func() {
	for _, row := range table() {
		rego.RegisterBuiltinDyn(
			&rego.Function{Name: row.name, Description: row.description, Decl: row.signature},
			func(_ rego.BuiltinContext, args []*ast.Term) (*ast.Term, error) { return row.call(args) },
		)
	}
})

// Register makes the builtins known to every OPA compiler and query in this
// process. OPA's registry has no lock, so call it before either is in use.
// Calling it again does nothing.
func Register() { register() }

// Declarations returns the name, description and signature of each builtin,
// as a capabilities file lists them.
func Declarations() []*ast.Builtin {
	var declarations []*ast.Builtin
	for _, row := range table() {
		declarations = append(declarations, &ast.Builtin{Name: row.name, Description: row.description, Decl: row.signature})
	}

	return declarations
}

func stringArg(arg *ast.Term) (string, error) {
	text, ok := arg.Value.(ast.String)
	if !ok {
		return "", fmt.Errorf("want a string, got %s", ast.ValueName(arg.Value))
	}

	return string(text), nil
}

func literalArg(arg *ast.Term, want string) (string, error) {
	if kind := ast.ValueName(arg.Value); kind != "string" && kind != "number" {
		return "", fmt.Errorf("want %s, got %s", want, kind)
	}

	return terms.Literal(arg), nil
}

// record declares an object with fixed keys.
func record(fields map[string]types.Type) *types.Object {
	properties := make([]*types.StaticProperty, 0, len(fields))
	for name, kind := range fields {
		properties = append(properties, types.NewStaticProperty(name, kind))
	}

	return types.NewObject(properties, nil)
}

func mapOf(values types.Type) *types.Object {
	return types.NewObject(nil, types.NewDynamicProperty(types.S, values))
}
