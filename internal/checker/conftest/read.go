package conftest

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/loader"

	"github.com/fleetvet/fleetvet/internal/checker"
)

// HasRego reports whether there is a .rego file at or below a path, or a bundle at it.
func HasRego(path string) bool {
	files, _ := loader.FilteredPaths([]string{path}, checker.AllBut(".rego"))

	return len(files) > 0 || IsBundle(path)
}

// Source is the user's Rego and data, as they were read.
type Source struct {
	// Modules are by file name.
	Modules map[string]*ast.Module
	Data    map[string]any
}

// Read parses the Rego files, the bundles and the data.
func Read(options checker.PolicyOptions) (*Source, error) {
	version, known := map[string]ast.RegoVersion{"": ast.RegoV1, "v1": ast.RegoV1, "v0": ast.RegoV0}[strings.ToLower(options.RegoVersion)]
	if !known {
		return nil, fmt.Errorf("unknown Rego version %q; use v0 or v1", options.RegoVersion)
	}

	data, err := readData(options.Data)
	if err != nil {
		return nil, err
	}

	source := &Source{Modules: map[string]*ast.Module{}, Data: data}

	for _, path := range options.Policies {
		add := source.addRego
		if IsBundle(path) {
			add = source.addBundle
		}

		if err := add(path, version); err != nil {
			return nil, err
		}
	}

	return source, nil
}

// ReadOwn is Read for a caller that adds the library itself. It leaves out an exported copy of that.
func ReadOwn(options checker.PolicyOptions) (*Source, error) {
	source, err := Read(options)
	if err != nil {
		return nil, err
	}

	source.Modules = withoutExport(source.Modules)

	return source, nil
}

func (s *Source) addRego(path string, version ast.RegoVersion) error {
	loaded, err := readRego(path, version)
	if err != nil {
		if _, errInV0 := readRego(path, ast.RegoV0); errInV0 == nil {
			return fmt.Errorf("%w\nthese policies are in the older syntax: use --rego-version v0", err)
		}

		return err
	}

	for name, module := range loaded.ParsedModules() {
		s.Modules[filepath.Clean(name)] = module
	}

	return nil
}

func readRego(path string, version ast.RegoVersion) (*loader.Result, error) {
	loaded, err := loader.NewFileLoader().WithProcessAnnotation(true).WithRegoVersion(version).
		Filtered([]string{path}, checker.AllBut(".rego"))
	if err != nil {
		return nil, fmt.Errorf("reading the policies: %w", err)
	}

	return loaded, nil
}

func capabilities() *ast.Capabilities {
	allowed := ast.CapabilitiesForThisVersion()
	for _, builtin := range Builtins {
		allowed.Builtins = append(allowed.Builtins, builtin.Decl)
	}

	return allowed
}
