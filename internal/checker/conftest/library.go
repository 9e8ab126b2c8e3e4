package conftest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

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
)

// library is what the user's modules need of fleetvet's own Rego.
type library struct {
	modules map[string]*ast.Module
	// refs are the user's references under data.fleetvet.
	refs []*ast.Term
}

// reads reports whether a reference may lead to or into a path.
func (l library) reads(path ast.Ref) bool {
	return slices.ContainsFunc(l.refs, func(term *ast.Term) bool { return overlaps(constantPart(term), path) })
}

// link finds the modules that the user's references under data.fleetvet lead to, and refuses a reference
// that leads nowhere. Policies without such a reference get no module, and so compile as fast as without fleetvet.
func link(source *Source, options checker.PolicyOptions) (library, error) {
	own := withoutExport(source.Modules)

	linked := library{modules: map[string]*ast.Module{}, refs: libraryRefs(own)}
	if len(linked.refs) == 0 {
		return linked, nil
	}

	// An exported folder brings its own copy of the library, which a second one would conflict with.
	var embedded map[string]*ast.Module

	if len(own) == len(source.Modules) {
		var err error
		if embedded, err = rules.Modules(cmp.Or(options.Config, &config.Config{})); err != nil {
			return library{}, err
		}
	}

	data, err := ast.InterfaceToValue(map[string]any{"fleetvet": source.Data["fleetvet"]})
	if err != nil {
		return library{}, err
	}

	var (
		failures []error
		theirs   = definitions(source.Modules)
		ours     = definitions(embedded)
	)

	for _, term := range linked.refs {
		ref := constantPart(term)
		leadsTo := func(one definition) bool { return overlaps(ref, one.path) }

		if value, _ := data.Find(ref[1:min(len(ref), 3)]); slices.ContainsFunc(theirs, leadsTo) || value != nil && value != ast.NullValue {
			continue
		}

		if !slices.ContainsFunc(ours, leadsTo) {
			failures = append(failures, fmt.Errorf("%s: %s", term.Location, unknownName(ref, slices.Concat(theirs, ours))))

			continue
		}

		if !overlaps(ref, publicLibrary) && !overlaps(ref, builtInFindings) {
			options.Notef("%s reads %s, which is made for the input of the built-in rules; yours can rely on %s", term.Location, ref, publicLibrary)
		}

		for _, one := range ours {
			if leadsTo(one) {
				linked.add(embedded, one.pkg, ast.Ref.Equal)
			}
		}
	}

	return linked, errors.Join(failures...)
}

// add takes the modules whose package matches a path, and all that they import. The library refers to itself only by imports.
func (l library) add(embedded map[string]*ast.Module, path ast.Ref, matches func(ast.Ref, ast.Value) bool) {
	isBelow := func(pkg ast.Ref, path ast.Value) bool {
		prefix, _ := path.(ast.Ref)

		return pkg.HasPrefix(prefix)
	}

	for file, module := range embedded {
		// The user may have a file of the same name.
		if name := "fleetvet:" + file; l.modules[name] == nil && matches(module.Package.Path, path) {
			l.modules[name] = module

			for _, imported := range module.Imports {
				l.add(embedded, constantPart(imported.Path), isBelow)
			}
		}
	}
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

func overlaps(a, b ast.Ref) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

// definition is the path of a rule, and that of its package.
type definition struct{ path, pkg ast.Ref }

func definitions(modules map[string]*ast.Module) []definition {
	var all []definition

	for _, module := range modules {
		for _, rule := range module.Rules {
			pkg := module.Package.Path
			all = append(all, definition{path: pkg.Append(ast.StringTerm(rule.Head.Ref()[0].String())), pkg: pkg})
		}
	}

	return all
}

// unknownName blames the first step of a reference that no definition has.
func unknownName(ref ast.Ref, known []definition) string {
	for length := len(ref) - 1; length >= len(libraryRoot); length-- {
		var names []string

		for _, one := range known {
			if len(one.path) > length && one.path.HasPrefix(ref[:length]) {
				names = append(names, terms.Text(one.path[length]))
			}
		}

		if slices.Sort(names); names != nil {
			return fmt.Sprintf("%s does not exist: %s", ref, spell.Unknown("name", terms.Text(ref[length]), slices.Compact(names)))
		}
	}

	return ref.String() + " does not exist"
}
