package main

import (
	"fmt"
	goast "go/ast"
	"go/parser"
	"go/token"
	gotypes "go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/fleetvet/fleetvet/builtins"
)

func listBuiltins(*testing.T, release) (entries []string) {
	for _, builtin := range builtins.Declarations() {
		entries = append(entries, resultEntries(builtin.Name+builtin.Decl.FuncArgs().String(), builtin.Decl.Result())...)
	}

	return entries
}

// resultEntries lists each key of a result apart, so that a result may gain one.
func resultEntries(path string, result types.Type) (entries []string) {
	switch result := result.(type) {
	case *types.Object:
		for _, property := range result.StaticProperties() {
			entries = append(entries, resultEntries(fmt.Sprintf("%s.%v", path, property.Key), property.Value)...)
		}

		if others := result.DynamicProperties(); others != nil {
			entries = append(entries, resultEntries(fmt.Sprintf("%s[%s]", path, others.Key), others.Value)...)
		}
	case *types.Array:
		entries = resultEntries(path+"[]", result.Dynamic())
	default:
		entries = []string{path + " " + types.Sprint(result)}
	}

	return entries
}

func listGoNames(t *testing.T, _ release) (entries []string) {
	t.Helper()

	names, err := filepath.Glob("../../builtins/*.go")
	if err != nil {
		t.Fatal(err)
	}

	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}

		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}

		goast.FileExports(file)

		for node := range goast.Preorder(file) {
			switch node := node.(type) {
			case *goast.FuncDecl:
				if node.Recv == nil {
					entries = append(entries, "builtins."+node.Name.Name+" "+gotypes.ExprString(node.Type))
				}

				node.Body = nil // Local declarations are not exported.
			case *goast.TypeSpec:
				entries = append(entries, "builtins."+node.Name.Name+" type")
			case *goast.ValueSpec:
				for _, name := range node.Names {
					entries = append(entries, "builtins."+name.Name+" value")
				}
			}
		}
	}

	return entries
}

// listRegoNames reads the source, since a query cannot tell a missing rule from an undefined one.
// The release's rego.txtar shows that the names can be reached.
func listRegoNames(t *testing.T, r release) (entries []string) {
	t.Helper()

	loaded, err := loader.AllRegos([]string{"../../policies"})
	if err != nil {
		t.Fatal(err)
	}

	for _, module := range loaded.ParsedModules() {
		for _, rule := range module.Rules {
			name := module.Package.Path.String() + "." + rule.Head.Ref()[0].String()
			if !r.isPublicRego(name) {
				continue
			}

			if arity := len(rule.Head.Args); arity > 0 {
				name = fmt.Sprintf("%s/%d", name, arity)
			}

			entries = append(entries, name)
		}
	}

	return entries
}

func (r release) isPublicRego(name string) bool {
	if twin, found := strings.CutPrefix(name, "data.fleetvet.portable."); found {
		return slices.ContainsFunc(builtins.Declarations(), func(builtin *ast.Builtin) bool { return builtin.Name == twin })
	}

	// Only the first release's docs show the libraries of the built-in rules to users.
	if r.name() != "dbc6002" {
		return strings.HasPrefix(name, "data.fleetvet.v1.")
	}

	return slices.ContainsFunc([]string{"outcome", "paths", "settings", "text", "views"}, func(library string) bool {
		return strings.HasPrefix(name, "data.fleetvet.lib."+library+".")
	})
}
