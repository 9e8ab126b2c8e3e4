package conftest

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"

	"github.com/fleetvet/fleetvet/internal/checker"
)

// HasRego reports whether there is a .rego file at or below a path.
func HasRego(path string) bool {
	files, _ := loader.FilteredPaths([]string{path}, checker.AllBut(".rego"))

	return len(files) > 0
}

func readModules(options checker.PolicyOptions) (map[string]*ast.Module, error) {
	version, known := map[string]ast.RegoVersion{"": ast.RegoV1, "v1": ast.RegoV1, "v0": ast.RegoV0}[strings.ToLower(options.RegoVersion)]
	if !known {
		return nil, fmt.Errorf("unknown Rego version %q; use v0 or v1", options.RegoVersion)
	}

	modules := map[string]*ast.Module{}

	for _, path := range options.Policies {
		loaded, err := readRego(path, version)
		if err != nil {
			if _, errInV0 := readRego(path, ast.RegoV0); errInV0 == nil {
				return nil, fmt.Errorf("%w\nthese policies are in the older syntax: use --rego-version v0", err)
			}

			return nil, err
		}

		for name, module := range loaded.ParsedModules() {
			modules[filepath.Clean(name)] = module
		}
	}

	return modules, nil
}

func readRego(path string, version ast.RegoVersion) (*loader.Result, error) {
	loaded, err := loader.NewFileLoader().WithProcessAnnotation(true).WithRegoVersion(version).
		Filtered([]string{path}, checker.AllBut(".rego"))
	if err != nil {
		return nil, fmt.Errorf("reading the policies: %w", err)
	}

	return loaded, nil
}

func capabilities(offline bool) *ast.Capabilities {
	allowed := ast.CapabilitiesForThisVersion()
	for _, parser := range parserBuiltins {
		allowed.Builtins = append(allowed.Builtins, &ast.Builtin{Name: parser.Name, Decl: parser.Decl})
	}

	if offline {
		allowed.AllowNet = []string{}
		allowed.Builtins = slices.DeleteFunc(allowed.Builtins, func(builtin *ast.Builtin) bool {
			return slices.Contains(checker.NetworkBuiltins, builtin.Name)
		})
	}

	return allowed
}

// compileError says why a builtin that OPA has is undefined here.
func compileError(failures ast.Errors, options checker.PolicyOptions) error {
	err := fmt.Errorf("compiling the policies: %w", failures)

	for _, name := range checker.NetworkBuiltins {
		if options.Webhook && strings.Contains(err.Error(), "undefined function "+name) {
			return errors.Join(err, fmt.Errorf("%s is switched off, since these policies may not use the network", name))
		}
	}

	return err
}
