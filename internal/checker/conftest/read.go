package conftest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"
)

var networkBuiltins = []string{ast.HTTPSend.Name, ast.NetLookupIPAddr.Name}

func readModules(options Options) (map[string]*ast.Module, error) {
	version, known := map[string]ast.RegoVersion{"": ast.RegoV1, "v1": ast.RegoV1, "v0": ast.RegoV0}[strings.ToLower(options.RegoVersion)]
	if !known {
		return nil, fmt.Errorf("unknown Rego version %q; use v0 or v1", options.RegoVersion)
	}

	modules := map[string]*ast.Module{}

	// Each path is read alone, so that an empty one cannot hide behind the others.
	for _, path := range options.Policies {
		loaded, err := readRego(path, version)
		if err != nil {
			if _, errInV0 := readRego(path, ast.RegoV0); errInV0 == nil {
				return nil, fmt.Errorf("%w\nthese policies are in the older syntax: use --rego-version v0", err)
			}

			return nil, err
		}

		if len(loaded.Modules) == 0 {
			return nil, fmt.Errorf("found no .rego file in %s", path)
		}

		for name, module := range loaded.ParsedModules() {
			modules[filepath.Clean(name)] = module
		}
	}

	return modules, nil
}

func readRego(path string, version ast.RegoVersion) (*loader.Result, error) {
	loaded, err := loader.NewFileLoader().WithProcessAnnotation(true).WithRegoVersion(version).
		Filtered([]string{path}, allBut(".rego"))
	if err != nil {
		return nil, fmt.Errorf("reading the policies: %w", err)
	}

	return loaded, nil
}

// allBut leaves out files with other extensions, and the second copy of each
// file that a mounted ConfigMap keeps in folders such as "..data".
func allBut(extensions ...string) loader.Filter {
	return func(_ string, info fs.FileInfo, depth int) bool {
		if depth > 0 && strings.HasPrefix(info.Name(), "..") {
			return true
		}

		return !info.IsDir() && !slices.Contains(extensions, strings.ToLower(filepath.Ext(info.Name())))
	}
}

func capabilities(offline bool) *ast.Capabilities {
	allowed := ast.CapabilitiesForThisVersion()
	for _, parser := range parserBuiltins {
		allowed.Builtins = append(allowed.Builtins, &ast.Builtin{Name: parser.Name, Decl: parser.Decl})
	}

	if offline {
		allowed.AllowNet = []string{}
		allowed.Builtins = slices.DeleteFunc(allowed.Builtins, func(builtin *ast.Builtin) bool {
			return slices.Contains(networkBuiltins, builtin.Name)
		})
	}

	return allowed
}

// compileError says why a builtin that OPA has is undefined here.
func compileError(failures ast.Errors, options Options) error {
	err := fmt.Errorf("compiling the policies: %w", failures)

	for _, name := range networkBuiltins {
		if options.Offline && strings.Contains(err.Error(), "undefined function "+name) {
			return errors.Join(err, fmt.Errorf("%s is switched off, since these policies may not use the network", name))
		}
	}

	return err
}
