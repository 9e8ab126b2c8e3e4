package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// tableFile is the module that holds shape.table(). It is about half of a template.
const tableFile = "portable/shape_table.rego"

// shapeTypes holds the types of shape.table() by name. Each has "fields", which gives a shape for each field's name.
type shapeTypes map[string]*ast.Term

// trimmedTable writes shape.table() as Rego, without what the rules cannot reach from the types and kinds that they name.
func trimmedTable(table *ast.Term, isNamed func(string) bool) string {
	types, roots, kept := shapeTypes{}, []string{"UnknownKind"}, ast.ObjectTerm()

	terms.Object(table, "types").Foreach(func(name, definition *ast.Term) { types[terms.Text(name)] = definition })
	terms.Object(table, "kinds").Foreach(func(version, kinds *ast.Term) {
		terms.Object(kinds).Foreach(func(kind, root *ast.Term) {
			// The API server applies Flux's and Argo CD's own CRDs before it asks Gatekeeper.
			if name := terms.Text(root); !strings.HasPrefix(name, "Flux") && !strings.HasPrefix(name, "Argo") {
				roots, kept = append(roots, name), terms.With(kept, fieldpath.New(terms.Text(version), terms.Text(kind)), root)
			}
		})
	})

	types.trim(roots, isNamed)
	literals, variables := types.withSharedShapes()

	return fmt.Sprintf("table := {\"kinds\": %s, \"types\": %s} if {\n%s}\n", literal(kept.Value, 1), literal(literals, 1), variables)
}

// trim keeps only the metadata of each kind that holds nothing named, and drops the types that no kind holds any more.
func (t shapeTypes) trim(roots []string, isNamed func(string) bool) {
	needed, metadata := map[string]bool{}, ast.NewObject(ast.Item(ast.StringTerm("metadata"), ast.NullTerm()))

	for _, root := range roots {
		fields := terms.Object(t[root], "fields")
		rest, held := fields.Diff(metadata), map[string]bool{root: true}

		if t.collect(rest, held); !slices.ContainsFunc(slices.Collect(maps.Keys(held)), isNamed) {
			fields = fields.Diff(rest)
			t[root] = ast.ObjectTerm(ast.Item(ast.StringTerm("fields"), ast.NewTerm(fields)), ast.InternedItem("open", true))
		}

		needed[root] = true
		t.collect(fields, needed)
	}

	maps.DeleteFunc(t, func(name string, _ *ast.Term) bool { return !needed[name] })
}

// collect adds the types and aliases that the fields hold, at any depth.
func (t shapeTypes) collect(fields ast.Object, names map[string]bool) {
	fields.Foreach(func(_, shape *ast.Term) {
		for ; shape != nil; shape = terms.At(shape, "of") {
			for _, name := range []string{terms.Text(shape, "name"), terms.Text(shape, "as")} {
				if name != "" && !names[name] {
					names[name] = true
					t.collect(terms.Object(t[name], "fields"), names)
				}
			}
		}
	})
}

// withSharedShapes puts a variable in place of each shape that several fields share, which saves a third of the table.
// It also returns the assignments to the variables.
func (t shapeTypes) withSharedShapes() (ast.Object, string) {
	uses := map[string]int{}
	for _, definition := range t {
		terms.Object(definition, "fields").Foreach(func(_, shape *ast.Term) { uses[shape.String()]++ })
	}

	var assignments strings.Builder

	variables := map[string]*ast.Term{}

	// The commonest shapes get the shortest names.
	for i, shape := range slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) }) {
		if uses[shape] > 1 {
			variables[shape] = ast.VarTerm(fmt.Sprintf("s%d", i))
			fmt.Fprintf(&assignments, "%s := %s\n", variables[shape], shape)
		}
	}

	types := ast.NewObject()

	for name, definition := range t {
		fields, entry := ast.NewObject(), terms.Object(definition).Copy()
		terms.Object(definition, "fields").Foreach(func(key, shape *ast.Term) { fields.Insert(key, cmp.Or(variables[shape.String()], shape)) })

		entry.Insert(ast.StringTerm("fields"), ast.NewTerm(fields))
		types.Insert(ast.StringTerm(name), ast.NewTerm(entry))
	}

	return types, assignments.String()
}
