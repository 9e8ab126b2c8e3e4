package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// tableFile is the module that holds shape.table().
const tableFile = "portable/shape_table.rego"

// shapeTypes holds the types of shape.table() by name. Each has "fields", which gives a shape for each field's name.
type shapeTypes map[string]*ast.Term

// trimmedTable writes shape.table() as Rego, without what the rules cannot reach from the types and kinds that they name.
func trimmedTable(table *ast.Term, isNamed func(string) bool) string {
	types, roots := shapeTypes{}, []string{"UnknownKind"}

	terms.Object(table, "types").Foreach(func(name, definition *ast.Term) { types[terms.Text(name)] = definition })
	terms.Object(table, "kinds").Foreach(func(_, kinds *ast.Term) {
		terms.Object(kinds).Foreach(func(_, root *ast.Term) { roots = append(roots, terms.Text(root)) })
	})

	types.trim(roots, isNamed)

	definitions := ast.NewObject()
	for name, definition := range types {
		definitions.Insert(ast.StringTerm(name), definition)
	}

	short, assignments := abbreviated(ast.ObjectTerm(ast.Item(ast.StringTerm("kinds"), terms.At(table, "kinds")), ast.Item(ast.StringTerm("types"), ast.NewTerm(definitions))))

	return fmt.Sprintf("table := %s if {\n%s}\n", short, assignments)
}

// trim keeps only the metadata of each kind that holds nothing named, and drops the types that no kind holds any more.
func (t shapeTypes) trim(roots []string, isNamed func(string) bool) {
	needed, metadata := map[string]bool{}, ast.NewObject(ast.Item(ast.StringTerm("metadata"), ast.NullTerm()))

	for _, root := range roots {
		fields := terms.Object(t[root], "fields")
		rest, held := fields.Diff(metadata), map[string]bool{root: true}

		// The API server applies Flux's and Argo CD's own CRDs before it asks Gatekeeper, and their types would not fit a template.
		isGitOps := strings.HasPrefix(root, "Flux") || strings.HasPrefix(root, "Argo")

		if t.collect(rest, held); isGitOps || !slices.ContainsFunc(slices.Collect(maps.Keys(held)), isNamed) {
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

// minSaving is how many bytes a variable must save. Each one costs time in every review.
const minSaving = 36

// abbreviator puts a variable in place of each value that the table repeats: a key, a type's name or a whole shape.
type abbreviator struct {
	// uses and names are by the value's text.
	uses  map[string]int
	names map[string]*ast.Term
	// variables and values are by the value's height, so that each refers only to lower ones.
	variables, values map[int][]*ast.Term
}

// abbreviated returns the table's literal, and the assignments to its variables.
func abbreviated(table *ast.Term) (*ast.Term, string) {
	a := abbreviator{uses: map[string]int{}, names: map[string]*ast.Term{}, variables: map[int][]*ast.Term{}, values: map[int][]*ast.Term{}}

	ast.WalkTerms(table, func(term *ast.Term) bool {
		a.uses[term.String()]++

		// The parts of a repeated value are written only once.
		return a.uses[term.String()] > 1
	})

	// The commonest values get the shortest names. No keyword or builtin starts with a capital.
	for _, text := range slices.SortedFunc(maps.Keys(a.uses), func(x, y string) int { return cmp.Or(a.uses[y]-a.uses[x], strings.Compare(x, y)) }) {
		name := string(rune('A' + len(a.names)%26))
		if round := len(a.names) / 26; round > 0 {
			name += strconv.FormatInt(int64(round-1), 36)
		}

		if a.uses[text]*(len(text)-len(name)) > len(text)+minSaving {
			a.names[text] = ast.VarTerm(name)
		}
	}

	var assignments strings.Builder

	short := a.shorten(table)

	// OPA takes cubic time to order the statements of a body, so one statement assigns many variables.
	for _, height := range slices.Sorted(maps.Keys(a.values)) {
		fmt.Fprintf(&assignments, "%s := %s\n", ast.ArrayTerm(a.variables[height]...), ast.ArrayTerm(a.values[height]...))
	}

	return short, assignments.String()
}

// shorten assigns a variable where it first meets its value.
func (a *abbreviator) shorten(term *ast.Term) *ast.Term {
	text := term.String()

	name := a.names[text]
	if name != nil && a.uses[text] == 0 {
		return name
	}

	height := heightOf(term)

	switch value := term.Value.(type) {
	case ast.Object:
		short, _ := value.Map(func(key, item *ast.Term) (*ast.Term, *ast.Term, error) { return a.shorten(key), a.shorten(item), nil })
		term = ast.NewTerm(short)
	case *ast.Array:
		items := terms.Items(term)
		for i, item := range items {
			items[i] = a.shorten(item)
		}

		term = ast.ArrayTerm(items...)
	}

	if a.uses[text] = 0; name != nil {
		a.variables[height], a.values[height] = append(a.variables[height], name), append(a.values[height], term)
	}

	return cmp.Or(name, term)
}

func heightOf(term *ast.Term) (height int) {
	parts := terms.Items(term)
	terms.Object(term).Foreach(func(_, part *ast.Term) { parts = append(parts, part) })

	for _, part := range parts {
		height = max(height, heightOf(part)+1)
	}

	return height
}
