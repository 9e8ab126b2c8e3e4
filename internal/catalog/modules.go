package catalog

import (
	"io/fs"
	"runtime"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/sync/errgroup"
)

// moduleNames lists the router, the libraries and the rules among policies.Files.
func moduleNames(files fs.FS) (names []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "portable" {
			return fs.SkipDir
		}

		if strings.HasSuffix(name, ".rego") && !strings.HasSuffix(name, "_test.rego") {
			names = append(names, name)
		}

		return err
	})

	return names, err
}

// Modules returns the router, the libraries and the rules of policies.Files, by file name.
func Modules(files fs.FS) (map[string]*ast.Module, error) {
	names, err := moduleNames(files)
	if err != nil {
		return nil, err
	}

	return parseAll(names, func(name string) (*ast.Module, error) { return Parse(files, name) })
}

func parseAll(names []string, parse func(name string) (*ast.Module, error)) (map[string]*ast.Module, error) {
	var parsers errgroup.Group

	parsers.SetLimit(runtime.GOMAXPROCS(0))

	modules := make([]*ast.Module, len(names))
	for i, name := range names {
		parsers.Go(func() (err error) {
			modules[i], err = parse(name)

			return err
		})
	}

	if err := parsers.Wait(); err != nil {
		return nil, err
	}

	byName := map[string]*ast.Module{}
	for i, name := range names {
		byName[name] = modules[i]
	}

	return byName, nil
}

func isRule(name string) bool { return strings.HasPrefix(name, "rules/") }

var capabilities = sync.OnceValue(func() *ast.Capabilities { return ast.CapabilitiesForThisVersion() })

// Parse reads one of policies.Files.
func Parse(files fs.FS, name string) (*ast.Module, error) {
	source, err := fs.ReadFile(files, name)
	if err != nil {
		return nil, err
	}

	options := ast.ParserOptions{ProcessAnnotation: isRule(name), Capabilities: capabilities()}

	return ast.ParseModuleWithOpts(name, string(source), options)
}
