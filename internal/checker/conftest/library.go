package conftest

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
)

var (
	libraryRequest = catalog.V1.Append(ast.StringTerm("request"))
	libraryObjects = catalog.V1.Append(ast.StringTerm("objects"))
)

// library records what the user's modules need of fleetvet's own Rego, so that a query passes in only that.
type library struct {
	refs     []catalog.Reference
	isLoaded bool
}

// reads reports whether a reference may lead to or into one of the paths.
func (l *library) reads(paths ...ast.Ref) bool {
	return slices.ContainsFunc(l.refs, func(ref catalog.Reference) bool { return catalog.Overlaps(ref.Path, paths...) })
}

func (l *library) readsSource() bool { return l.reads(catalog.Findings, libraryObjects) }

// loader fills in the record as it loads.
func (l *library) loader(source *Source, options checker.PolicyOptions) ast.ModuleLoader {
	embedded := rules.Library(func() (catalog.Configuration, error) { return cmp.Or(options.Config, &config.Config{}), nil })
	embedded.LacksData = source.Data["fleetvet"] == nil

	return func(resolved map[string]*ast.Module) (map[string]*ast.Module, error) {
		loaded, err := embedded.Load(resolved)
		if l.refs != nil {
			return loaded, err
		}

		own := withoutExport(source.Modules)
		for name := range own {
			own[name] = resolved[name]
		}

		l.refs, l.isLoaded = catalog.References(own), len(loaded) > 0

		for _, ref := range l.refs {
			if !catalog.Overlaps(ref.Path, catalog.V1, catalog.Findings) && catalog.Overlaps(ref.Path, catalog.Definitions(loaded)...) {
				options.Notef("%s reads %s, which is made for the input of the built-in rules; yours can rely on %s", ref.At, ref.Path, catalog.V1)
			}
		}

		return loaded, err
	}
}
