package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// The root of the library, and the two parts of it that are public.
var (
	Root     = ast.MustParseRef("data.fleetvet")
	V1       = ast.MustParseRef("data.fleetvet.v1")
	Findings = ast.MustParseRef("data.fleetvet.findings")
)

// Prefix starts the name of each module of a Library, since the user may have a file of the same name.
const Prefix = "fleetvet:"

// Library gives an OPA compiler the part of fleetvet's Rego that its modules reach. Every host loads it this way.
type Library struct {
	// Files are policies.Files.
	Files fs.FS
	// Configure is called only if the configuration is needed.
	Configure func() (Configuration, error)
	// Engine, if set, takes the place of engine.rego.
	Engine string
	// Queried are the paths that a query reads, which a compiler does not show to its loader.
	Queried []ast.Ref
	// LacksData says that no data lies under Root, so any name there that no module defines is a mistake.
	LacksData bool
}

// Load is an ast.ModuleLoader. The compiler calls it once it has resolved the imports, and again until it returns nothing.
func (l Library) Load(resolved map[string]*ast.Module) (loaded map[string]*ast.Module, err error) {
	theirs := maps.Clone(resolved)
	maps.DeleteFunc(theirs, func(name string, _ *ast.Module) bool { return strings.HasPrefix(name, Prefix) })

	refs, paths := References(theirs), slices.Clone(l.Queried)
	for _, ref := range refs {
		paths = append(paths, ref.Path)
	}

	if len(paths) == 0 {
		return map[string]*ast.Module{}, nil
	}

	// An exported folder brings its own copy of the library, which a second one would conflict with.
	if Overlaps(pathOf("router.rego"), Definitions(theirs)...) {
		paths, l.LacksData = nil, false
	}

	if loaded, err = l.reached(paths, resolved); err != nil {
		return nil, err
	}

	if len(loaded) > 0 {
		dropUsedImports(resolved)

		return loaded, nil
	}

	return loaded, l.checkNames(refs, resolved)
}

// reached returns the modules at, above or below the paths, and all that they import, apart from those that are there already.
// The embedded modules refer to each other only by imports.
func (l Library) reached(paths []ast.Ref, resolved map[string]*ast.Module) (map[string]*ast.Module, error) {
	names, err := moduleNames(l.Files)
	if err != nil {
		return nil, err
	}

	loaded := map[string]*ast.Module{}

	for names = append(names, configuredFile); len(paths) > 0; {
		next, err := parseAll(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return resolved[Prefix+name] != nil || loaded[Prefix+name] != nil || !Overlaps(pathOf(name), paths...)
		}), l.parse)
		if err != nil {
			return nil, err
		}

		paths = nil

		for name, module := range next {
			loaded[Prefix+name] = module

			for _, imported := range module.Imports {
				path, _ := imported.Path.Value.(ast.Ref)
				paths = append(paths, path)
			}
		}
	}

	return loaded, nil
}

// pathOf derives what a module defines from its name, so that it need not be parsed to be found.
func pathOf(name string) ast.Ref {
	if name == "document.rego" {
		return Findings
	}

	path := Root
	for part := range strings.SplitSeq(strings.TrimSuffix(name, ".rego"), "/") {
		path = path.Append(ast.StringTerm(part))
	}

	return path
}

// parse gives the module no file name, which keeps it out of the user's coverage reports and traces.
func (l Library) parse(name string) (*ast.Module, error) {
	source, err := l.source(name)
	if err != nil {
		return nil, err
	}

	return ast.ParseModuleWithOpts("", source, ast.ParserOptions{Capabilities: capabilities()})
}

func (l Library) source(name string) (string, error) {
	if name == "engine.rego" && l.Engine != "" {
		return l.Engine, nil
	}

	if name != configuredFile {
		source, err := fs.ReadFile(l.Files, name)

		return string(source), err
	}

	known, err := Load()
	if err != nil {
		return "", err
	}

	cfg, err := l.Configure()
	if err != nil {
		return "", err
	}

	return Configured(known.Rules, cfg), nil
}

// dropUsedImports is needed because the compiler resolves all modules again after a load. It then finds no use of any import,
// and in strict mode would report them all.
func dropUsedImports(resolved map[string]*ast.Module) {
	for _, module := range resolved {
		walkRefs(module, func(ref ast.Ref, _ *ast.Location) {
			module.Imports = slices.DeleteFunc(module.Imports, func(imported *ast.Import) bool {
				path, _ := imported.Path.Value.(ast.Ref)

				return ref.HasPrefix(path)
			})
		})
	}
}

// checkNames refuses a reference that leads nowhere, since a rule that reads it would never fire.
func (l Library) checkNames(refs []Reference, resolved map[string]*ast.Module) error {
	var failures []error

	defined := Definitions(resolved)

	for _, ref := range refs {
		if !Overlaps(ref.Path, defined...) && (l.LacksData || ref.Path.HasPrefix(V1)) {
			failures = append(failures, fmt.Errorf("%s: %s", ref.At, unknownName(ref.Path, append(defined, V1, Findings))))
		}
	}

	return errors.Join(failures...)
}

// unknownName names the first step of a reference that no definition has, and suggests a correction.
func unknownName(ref ast.Ref, known []ast.Ref) string {
	for length := len(ref) - 1; length >= len(Root); length-- {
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

// Reference is a use of something under Root. Its path ends before the first variable.
type Reference struct {
	Path ast.Ref
	At   *ast.Location
}

// References lists those of modules whose imports are resolved.
func References(modules map[string]*ast.Module) (all []Reference) {
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		walkRefs(modules[name], func(ref ast.Ref, at *ast.Location) {
			if ref.HasPrefix(Root) {
				all = append(all, Reference{Path: ref.ConstantPrefix(), At: at})
			}
		})
	}

	return all
}

func walkRefs(module *ast.Module, visit func(ast.Ref, *ast.Location)) {
	for _, rule := range module.Rules {
		// The walk of a rule leaves out the keys in its name.
		for _, node := range []any{rule, rule.Head.Ref()} {
			ast.WalkTerms(node, func(term *ast.Term) bool {
				if ref, isRef := term.Value.(ast.Ref); isRef {
					visit(ref, cmp.Or(term.Location, rule.Location))
				}

				return false
			})
		}
	}
}

// Overlaps reports whether a path lies at, above or below one of the others.
func Overlaps(path ast.Ref, others ...ast.Ref) bool {
	return slices.ContainsFunc(others, func(other ast.Ref) bool { return path.HasPrefix(other) || other.HasPrefix(path) })
}

// Definitions returns the path under data of each rule.
func Definitions(modules map[string]*ast.Module) (paths []ast.Ref) {
	for _, module := range modules {
		for _, rule := range module.Rules {
			paths = append(paths, module.Package.Path.Append(ast.StringTerm(rule.Head.Ref()[0].String())))
		}
	}

	return paths
}
