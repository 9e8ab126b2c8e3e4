package opaeval

import (
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
)

// Anchor is a module to add where there may be no other: OPA compiles, and so loads the library, only if it has one.
const Anchor = "package fleetvet"

func withLibrary(options Options) []func(*rego.Rego) {
	library := rules.Library(func() (catalog.Configuration, error) { return options.Config, nil })
	library.Queried = options.Paths()

	return []func(*rego.Rego){
		// As in the other commands, the schemas in METADATA are not loaded: OPA would follow a $ref to any host or file.
		rego.CompilerHook(func(compiler *ast.Compiler) {
			compiler.WithModuleLoader(library.Load).WithUseTypeCheckAnnotations(false)
		}),
		rego.Module(catalog.Prefix, Anchor),
	}
}

// Paths returns the paths under data that the query may read. If it cannot tell, that is all of data.
func (o Options) Paths() []ast.Ref {
	var paths []ast.Ref

	body, err := ast.ParseBodyWithOpts(o.Query, ast.ParserOptions{RegoVersion: o.version(), SkipRules: true})

	if o.Package != "" {
		path, failure := ast.ParseRef("data." + o.Package)
		paths, err = append(paths, path), errors.Join(err, failure)
	}

	for _, text := range o.Imports {
		imports, failure := ast.ParseImports("import " + text)
		for _, imported := range imports {
			paths = append(paths, dataPaths(imported)...)
		}

		err = errors.Join(err, failure)
	}

	if err != nil {
		return []ast.Ref{ast.DefaultRootRef}
	}

	return append(paths, dataPaths(body)...)
}

// dataPaths returns each reference to data within a node, up to its first variable.
func dataPaths(node ast.Node) []ast.Ref {
	var paths []ast.Ref

	ast.WalkRefs(node, func(ref ast.Ref) bool {
		if ref.HasPrefix(ast.DefaultRootRef) {
			paths = append(paths, ref.ConstantPrefix())
		}

		return false
	})

	return paths
}
