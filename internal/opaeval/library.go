package opaeval

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/config"
)

// withLibrary adds only as much of fleetvet's Rego as the query's paths and the user's modules can reach,
// since compiling all of it takes many times as long as the rest of a run.
func withLibrary(cfg *config.Config, queried []ast.Ref) []func(*rego.Rego) {
	// The compiler calls this once it has resolved the modules' imports, and again until it returns none.
	load := func(resolved map[string]*ast.Module) (map[string]*ast.Module, error) {
		paths := slices.Clone(queried)

		for name, module := range resolved {
			if !strings.HasPrefix(name, conftest.LibraryPrefix) {
				paths = append(paths, module.Package.Path)

				for _, rule := range module.Rules {
					// The walk of a rule leaves out the keys in its name.
					paths = append(append(paths, dataPaths(rule)...), dataPaths(ast.NewTerm(rule.Head.Ref()))...)
				}
			}
		}

		library, err := conftest.Library(cfg, paths...)
		maps.DeleteFunc(library, func(name string, _ *ast.Module) bool { return resolved[name] != nil })

		return library, err
	}

	return []func(*rego.Rego){
		// As in the other commands, the schemas in METADATA are not loaded: OPA would follow a $ref to any host or file.
		rego.CompilerHook(func(compiler *ast.Compiler) { compiler.WithModuleLoader(load).WithUseTypeCheckAnnotations(false) }),
		// OPA runs the compiler only if it has a module.
		rego.Module(conftest.LibraryPrefix, "package fleetvet"),
	}
}

// queryPaths returns the paths under data that the query may read. If it cannot tell, that is all of data.
func queryPaths(options Options, version ast.RegoVersion) []ast.Ref {
	var paths []ast.Ref

	body, err := ast.ParseBodyWithOpts(options.Query, ast.ParserOptions{RegoVersion: version, SkipRules: true})

	if options.Package != "" {
		path, failure := ast.ParseRef("data." + options.Package)
		paths, err = append(paths, path), errors.Join(err, failure)
	}

	for _, text := range options.Imports {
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
