package conftest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var (
	libraryRoot     = ast.MustParseRef("data.fleetvet")
	publicLibrary   = ast.MustParseRef("data.fleetvet.v1")
	libraryRequest  = ast.MustParseRef("data.fleetvet.v1.request")
	builtInFindings = ast.MustParseRef("data.fleetvet.findings")
	configured      = ast.MustParseRef("data.fleetvet.configured")
)

// LibraryPrefix starts the file name of each module of Library, since the user may have a file of the same name.
const LibraryPrefix = "fleetvet:"

// Library returns the modules of fleetvet's own Rego that these paths under data lead to, by file name.
func Library(cfg *config.Config, paths ...ast.Ref) (map[string]*ast.Module, error) {
	reached, err := catalog.Reached(paths...)
	if err != nil {
		return nil, err
	}

	if overlapsAny(configured, slices.Concat(paths, catalog.Imported(reached))) {
		known, err := catalog.Load()
		if err != nil {
			return nil, err
		}

		const name = "configured.rego"
		if reached[name], err = ast.ParseModule(name, rules.Configured(known.Rules, cfg)); err != nil {
			return nil, err
		}
	}

	modules := make(map[string]*ast.Module, len(reached))
	for name, module := range reached {
		modules[LibraryPrefix+name] = module
	}

	return modules, nil
}

// library is what the user's modules need of fleetvet's own Rego.
type library struct {
	modules map[string]*ast.Module
	// refs are the user's references under data.fleetvet.
	refs []*ast.Term
}

// reads reports whether a reference may lead to or into a path.
func (l library) reads(path ast.Ref) bool {
	return slices.ContainsFunc(l.refs, func(term *ast.Term) bool { return catalog.Overlap(constantPart(term), path) })
}

// link finds the modules that the user's references under data.fleetvet lead to, and refuses a reference
// that leads nowhere. Policies without such a reference get no module, and so compile as fast as without fleetvet.
func link(source *Source, options checker.PolicyOptions) (library, error) {
	own := withoutExport(source.Modules)

	linked := library{refs: libraryRefs(own)}
	if len(linked.refs) == 0 {
		return linked, nil
	}

	data, err := ast.InterfaceToValue(map[string]any{"fleetvet": source.Data["fleetvet"]})
	if err != nil {
		return library{}, err
	}

	theirs := definitions(source.Modules)
	open := slices.DeleteFunc(slices.Clone(linked.refs), func(term *ast.Term) bool {
		ref := constantPart(term)
		value, _ := data.Find(ref[1:min(len(ref), 3)])

		return overlapsAny(ref, theirs) || value != nil && value != ast.NullValue
	})

	embedded := func(paths ...ast.Ref) (map[string]*ast.Module, error) {
		// An exported folder brings its own copy of the library, which a second one would conflict with.
		if len(own) < len(source.Modules) {
			return nil, nil
		}

		return Library(cmp.Or(options.Config, &config.Config{}), paths...)
	}

	paths := make([]ast.Ref, len(open))
	for i, term := range open {
		paths[i] = constantPart(term)
	}

	if linked.modules, err = embedded(paths...); err != nil {
		return library{}, err
	}

	var failures []error

	ours := definitions(linked.modules)

	for i, ref := range paths {
		if !overlapsAny(ref, ours) {
			all, err := embedded(libraryRoot)
			failures = append(failures, err, fmt.Errorf("%s: %s", open[i].Location, unknownName(ref, slices.Concat(theirs, definitions(all)))))
		} else if !overlapsAny(ref, []ast.Ref{publicLibrary, builtInFindings}) {
			options.Notef("%s reads %s, which is made for the input of the built-in rules; yours can rely on %s", open[i].Location, ref, publicLibrary)
		}
	}

	return linked, errors.Join(failures...)
}

// libraryRefs returns the references under data.fleetvet, with imports spelled out.
func libraryRefs(modules map[string]*ast.Module) []*ast.Term {
	mentioning := maps.Clone(modules)
	maps.DeleteFunc(mentioning, func(_ string, module *ast.Module) bool { return !mentions(module, libraryRoot[1]) })

	if len(mentioning) == 0 {
		return nil
	}

	// The full compilation reports whatever fails here.
	resolver := ast.NewCompiler().WithOnlyStagesUpTo(ast.StageResolveRefs)
	resolver.Compile(mentioning)

	var refs []*ast.Term

	for _, file := range slices.Sorted(maps.Keys(resolver.Modules)) {
		for _, rule := range resolver.Modules[file].Rules {
			ast.WalkTerms(rule, func(term *ast.Term) bool {
				if constantPart(term).HasPrefix(libraryRoot) {
					refs = append(refs, &ast.Term{Value: term.Value, Location: cmp.Or(term.Location, rule.Location)})
				}

				return false
			})
		}
	}

	return refs
}

// constantPart returns a reference up to its first variable, and nil for any other term.
func constantPart(term *ast.Term) ast.Ref {
	if ref, isRef := term.Value.(ast.Ref); isRef {
		return ref.ConstantPrefix()
	}

	return nil
}

func overlapsAny(path ast.Ref, others []ast.Ref) bool {
	return slices.ContainsFunc(others, func(other ast.Ref) bool { return catalog.Overlap(path, other) })
}

// definitions returns the path of each rule.
func definitions(modules map[string]*ast.Module) []ast.Ref {
	var all []ast.Ref
	for _, module := range modules {
		all = append(all, catalog.Defined(module)...)
	}

	return all
}

// unknownName names the first step of a reference that no definition has, and suggests a correction.
func unknownName(ref ast.Ref, known []ast.Ref) string {
	for length := len(ref) - 1; length >= len(libraryRoot); length-- {
		var names []string

		for _, path := range known {
			if len(path) > length && path.HasPrefix(ref[:length]) {
				names = append(names, terms.Text(path[length]))
			}
		}

		if slices.Sort(names); names != nil {
			return fmt.Sprintf("%s does not exist: %s", ref, spell.Unknown("name", terms.Text(ref[length]), slices.Compact(names)))
		}
	}

	return ref.String() + " does not exist"
}
