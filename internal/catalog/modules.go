package catalog

import (
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/policies"
)

// file is an embedded module, which is parsed on first use.
type file struct {
	name  string
	pkg   ast.Ref
	parse func() (*ast.Module, error)
}

// files lists the router, the libraries and the rules.
var files = sync.OnceValues(func() ([]file, error) {
	var all []file

	err := fs.WalkDir(policies.Files, ".", func(name string, _ fs.DirEntry, err error) error {
		if name == "portable" {
			return fs.SkipDir
		}

		if strings.HasSuffix(name, ".rego") && !strings.HasSuffix(name, "_test.rego") {
			all = append(all, file{name: name, pkg: packageOf(name), parse: sync.OnceValues(func() (*ast.Module, error) { return Parse(name) })})
		}

		return err
	})

	return all, err
})

// packageOf derives a module's package from its path, so that it need not be parsed to be found.
func packageOf(name string) ast.Ref {
	pkg := ast.DefaultRootRef.Append(ast.StringTerm("fleetvet"))
	if name == "document.rego" {
		return pkg
	}

	for part := range strings.SplitSeq(strings.TrimSuffix(name, ".rego"), "/") {
		pkg = pkg.Append(ast.StringTerm(part))
	}

	return pkg
}

// Modules returns the router, the libraries and the rules, by file name. Callers must not change the modules.
func Modules() (map[string]*ast.Module, error) { return Reached(ast.DefaultRootRef) }

// Reached is Modules for only those that define something at, above or below these paths, and all that they import.
// The embedded modules refer to each other only by imports.
func Reached(paths ...ast.Ref) (map[string]*ast.Module, error) {
	all, err := files()
	if err != nil {
		return nil, err
	}

	reached := map[string]*ast.Module{}

	for len(paths) > 0 {
		isWanted := func(path ast.Ref) bool {
			return slices.ContainsFunc(paths, func(wanted ast.Ref) bool { return Overlap(wanted, path) })
		}

		next, err := parseAll(slices.DeleteFunc(slices.Clone(all), func(one file) bool { return reached[one.name] != nil || !isWanted(one.pkg) }))
		if err != nil {
			return nil, err
		}

		// A package may lie above a path without defining it, as data.fleetvet lies above every other.
		maps.DeleteFunc(next, func(_ string, module *ast.Module) bool { return !slices.ContainsFunc(Defined(module), isWanted) })
		maps.Copy(reached, next)

		paths = Imported(next)
	}

	return reached, nil
}

// Overlap reports whether one path lies at or below the other.
func Overlap(a, b ast.Ref) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

// Defined returns the path under data of each of a module's rules.
func Defined(module *ast.Module) []ast.Ref {
	paths := make([]ast.Ref, len(module.Rules))
	for i, rule := range module.Rules {
		paths[i] = module.Package.Path.Append(ast.StringTerm(rule.Head.Ref()[0].String()))
	}

	return paths
}

// Imported returns the paths that the modules import, each once.
func Imported(modules map[string]*ast.Module) []ast.Ref {
	paths := map[string]ast.Ref{}

	for _, module := range modules {
		for _, imported := range module.Imports {
			if path, isRef := imported.Path.Value.(ast.Ref); isRef {
				paths[path.String()] = path
			}
		}
	}

	return slices.Collect(maps.Values(paths))
}

func parseAll(list []file) (map[string]*ast.Module, error) {
	var parsers errgroup.Group

	parsers.SetLimit(runtime.GOMAXPROCS(0))

	modules := make([]*ast.Module, len(list))
	for i, one := range list {
		parsers.Go(func() (err error) {
			modules[i], err = one.parse()

			return err
		})
	}

	if err := parsers.Wait(); err != nil {
		return nil, err
	}

	byName := map[string]*ast.Module{}
	for i, one := range list {
		byName[one.name] = modules[i]
	}

	return byName, nil
}

func isRule(name string) bool { return strings.HasPrefix(name, "rules/") }

var capabilities = sync.OnceValue(func() *ast.Capabilities { return ast.CapabilitiesForThisVersion() })

// Parse reads one file of the embedded policy.
func Parse(name string) (*ast.Module, error) {
	source, err := policies.Files.ReadFile(name)
	if err != nil {
		return nil, err
	}

	options := ast.ParserOptions{ProcessAnnotation: isRule(name), Capabilities: capabilities()}

	return ast.ParseModuleWithOpts(name, string(source), options)
}
