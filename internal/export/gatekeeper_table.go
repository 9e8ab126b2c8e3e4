package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// tableFile is the module that holds shape.table(). It is about half of a template.
const tableFile = "portable/shape_table.rego"

// exportedTable is the value of shape.table().
type exportedTable struct {
	Kinds map[string]map[string]string `json:"kinds"`
	Types map[string]exportedType      `json:"types"`
}

type exportedType struct {
	Fields map[string]json.RawMessage `json:"fields"`
	Open   bool                       `json:"open,omitempty"`
}

// fieldLinks is what a field's shape says about other types and about the names under which rules find it.
type fieldLinks struct {
	Name string      `json:"name"`
	As   string      `json:"as"`
	Of   *fieldLinks `json:"of"`
}

// withTrimmedTable leaves out of the table what the rules cannot reach, given the types and kinds that they name.
func withTrimmedTable(modules []module, isNamed func(string) bool) ([]module, error) {
	i := slices.IndexFunc(modules, func(next module) bool { return next.file == tableFile })
	if i < 0 {
		return modules, nil
	}

	var table exportedTable
	if err := ast.As(modules[i].constant, &table); err != nil {
		return nil, err
	}

	if err := table.trim(isNamed); err != nil {
		return nil, err
	}

	var err error

	modules[i].body, err = table.rego()

	return modules, err
}

// trim keeps only the metadata of each kind that holds nothing named, and drops the types that no kind holds any more.
func (t exportedTable) trim(isNamed func(string) bool) error {
	roots := []string{"UnknownKind"}
	for _, kinds := range t.Kinds {
		roots = slices.AppendSeq(roots, maps.Values(kinds))
	}

	needed := map[string]bool{}

	for _, root := range roots {
		whole := t.Types[root]
		rest := exportedType{Fields: maps.Clone(whole.Fields)}
		delete(rest.Fields, "metadata")

		held := map[string]bool{root: true}
		if err := t.collect(rest, held); err != nil {
			return err
		}

		if !slices.ContainsFunc(slices.Collect(maps.Keys(held)), isNamed) {
			maps.DeleteFunc(whole.Fields, func(name string, _ json.RawMessage) bool { return name != "metadata" })
			t.Types[root] = exportedType{Fields: whole.Fields, Open: true}
		}

		needed[root] = true
		if err := t.collect(t.Types[root], needed); err != nil {
			return err
		}
	}

	maps.DeleteFunc(t.Types, func(name string, _ exportedType) bool { return !needed[name] })

	return nil
}

// collect adds the types and aliases that an object holds, at any depth.
func (t exportedTable) collect(object exportedType, names map[string]bool) error {
	for _, field := range object.Fields {
		var links *fieldLinks
		if err := json.Unmarshal(field, &links); err != nil {
			return err
		}

		for ; links != nil; links = links.Of {
			for _, name := range []string{links.Name, links.As} {
				if name == "" || names[name] {
					continue
				}

				names[name] = true
				if err := t.collect(t.Types[name], names); err != nil {
					return err
				}
			}
		}
	}

	return nil
}

// rego writes the table with a variable for each shape that several fields share, which saves a third of it.
func (t exportedTable) rego() (string, error) {
	uses := map[string]int{}

	for _, object := range t.Types {
		for _, field := range object.Fields {
			uses[string(field)]++
		}
	}

	// The commonest shapes get the shortest names.
	shapes := slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) })
	spelling := map[string]*ast.Term{}

	var variables strings.Builder

	for i, shape := range shapes {
		term, err := ast.ParseTerm(shape)
		if err != nil {
			return "", err
		}

		if spelling[shape] = term; uses[shape] > 1 {
			spelling[shape] = ast.VarTerm(fmt.Sprintf("s%d", i))
			fmt.Fprintf(&variables, "%s := %s\n", spelling[shape], term)
		}
	}

	types := ast.NewObject()

	for name, object := range t.Types {
		fields := ast.NewObject()
		for key, field := range object.Fields {
			fields.Insert(ast.StringTerm(key), spelling[string(field)])
		}

		entry := ast.NewObject(ast.Item(ast.StringTerm("fields"), ast.NewTerm(fields)))
		if object.Open {
			entry.Insert(ast.StringTerm("open"), ast.BooleanTerm(true))
		}

		types.Insert(ast.StringTerm(name), ast.NewTerm(entry))
	}

	kinds, err := ast.InterfaceToValue(t.Kinds)
	if err != nil {
		return "", err
	}

	return fmt.Sprintf("table := {\"kinds\": %s, \"types\": %s} if {\n%s}\n", literal(kinds, 1), literal(types, 1), &variables), nil
}
