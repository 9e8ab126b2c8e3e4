package export

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/format"

	"github.com/fleetvet/fleetvet/internal/export/portability"
)

var (
	libraryRoot = ast.MustParseRef("data.fleetvet")
	ownRoot     = ast.MustParseRef("data.fleetvet.own")

	// Gatekeeper follows only imports, so these stand for the two roots in a reference.
	ownData     = ast.VarTerm("fleetvet_data")
	libraryData = ast.VarTerm("fleetvet_library")
)

// moved returns a copy of a user's module whose package, and all the data that it reads, lie under ownRoot.
func moved(original *ast.Module) *ast.Module {
	module := original.Copy()
	module.Comments, module.Annotations = nil, nil

	move := func(ref ast.Ref) ast.Ref {
		if ref.HasPrefix(libraryRoot) || !ref.HasPrefix(ast.DefaultRootRef) {
			return ref
		}

		return ownRoot.Concat(ref[1:])
	}

	// The export adds "import rego.v1", with which an import named v1 would clash.
	const clashing, renamed = ast.Var("v1"), ast.Var("fleetvet_v1")

	module.Package.Path = move(module.Package.Path)
	module.Imports = slices.DeleteFunc(module.Imports, func(entry *ast.Import) bool { return !strings.HasPrefix(entry.Path.String(), "data") })
	renames := slices.ContainsFunc(module.Imports, func(entry *ast.Import) bool { return entry.Name() == clashing })

	for _, entry := range module.Imports {
		if entry.Name() == clashing {
			entry.Alias = renamed
		}

		path, _ := entry.Path.Value.(ast.Ref)
		entry.Path = ast.NewTerm(move(path))
	}

	module.Imports = append(module.Imports,
		&ast.Import{Path: ast.NewTerm(ownRoot), Alias: ast.Var(ownData.String())},
		&ast.Import{Path: ast.NewTerm(libraryRoot), Alias: ast.Var(libraryData.String())},
	)

	rewrite := func(term *ast.Term) bool {
		switch ref, _ := term.Value.(ast.Ref); {
		case ref.HasPrefix(libraryRoot):
			term.Value = ast.Ref{libraryData.Copy().SetLocation(term.Location)}.Concat(ref[len(libraryRoot):])
		case ref.HasPrefix(ast.DefaultRootRef):
			term.Value = ast.Ref{ownData.Copy().SetLocation(term.Location)}.Concat(ref[1:])
		case renames && clashing.Equal(term.Value):
			term.Value = renamed
		}

		return false
	}

	for _, rule := range module.Rules {
		rule.Annotations = nil

		// The walk of a rule leaves out the keys in its name.
		ast.WalkTerms(rule, rewrite)
		ast.WalkTerms(rule.Head.Reference, rewrite)
	}

	return module
}

// excerpt writes the needed definitions of a user's module in Rego v1. Any other is copied as it is written.
func (o Own) excerpt(part portability.Part) (module, error) {
	if o.modules[part.File] == nil {
		return excerpt(part)
	}

	var body []string

	for _, rule := range part.Module.Rules {
		if !slices.Contains(part.Rules, rule) {
			continue
		}

		text, err := format.AstWithOpts(rule, format.Opts{RegoVersion: ast.RegoV1})
		if err != nil {
			return module{}, err
		}

		body = append(body, strings.TrimSpace(string(text)))
	}

	return newModule(part, "", body), nil
}
