package cel

import (
	"encoding/json"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// read is one look of an expression at the object.
type read struct {
	path fieldpath.Path
	// isWhole says that all below the path counts. Otherwise the expression only passes through it.
	isWhole, isMissing bool
}

// tracedMap is a map that can record which of its fields are read. It gives its keys in order, so that a message is the same in each run.
type tracedMap struct {
	traits.Mapper
	fields ast.Object
	path   fieldpath.Path
	// reads is nil unless they are recorded.
	reads *[]read
}

// toCEL keeps every digit of an int64. Only a value that records its reads needs paths.
func toCEL(value ast.Value, path fieldpath.Path, reads *[]read) ref.Val {
	child := func(step *ast.Term, value ast.Value) ref.Val {
		if reads == nil {
			return toCEL(value, nil, nil)
		}

		return toCEL(value, append(slices.Clip(path), step), reads)
	}

	switch value := value.(type) {
	case ast.Object:
		entries := make(map[string]any, value.Len())
		value.Foreach(func(key, entry *ast.Term) { entries[terms.Text(key)] = child(key, entry.Value) })

		return &tracedMap{Mapper: types.NewStringInterfaceMap(types.DefaultTypeAdapter, entries), fields: value, path: path, reads: reads}
	case *ast.Array:
		items := make([]ref.Val, value.Len())
		for i := range items {
			items[i] = child(ast.InternedTerm(i), value.Elem(i).Value)
		}

		return types.NewRefValList(types.DefaultTypeAdapter, items)
	default:
		return types.DefaultTypeAdapter.NativeToValue(terms.Plain(value))
	}
}

func (m *tracedMap) record(key ref.Val) {
	name, isName := key.(types.String)
	if m.reads == nil || !isName {
		return
	}

	// A map records its own reads, and so do the maps in a list.
	value := m.fields.Get(ast.StringTerm(string(name)))
	isMap := func(term *ast.Term) bool { return term != nil && ast.ValueName(term.Value) == "object" }
	isWhole := !isMap(value) && !slices.ContainsFunc(terms.Items(value), isMap)

	*m.reads = append(*m.reads, read{path: m.path.Key(string(name)), isWhole: isWhole, isMissing: value == nil})
}

func (m *tracedMap) Find(key ref.Val) (ref.Val, bool) {
	m.record(key)

	return m.Mapper.Find(key)
}

func (m *tracedMap) Get(key ref.Val) ref.Val {
	m.record(key)

	return m.Mapper.Get(key)
}

func (m *tracedMap) Contains(key ref.Val) ref.Val {
	m.record(key)

	return m.Mapper.Contains(key)
}

func (m *tracedMap) Equal(other ref.Val) ref.Val {
	if m.reads != nil {
		*m.reads = append(*m.reads, read{path: m.path, isWhole: true})
	}

	return m.Mapper.Equal(other)
}

func (m *tracedMap) IsZeroValue() bool { return m.fields.Len() == 0 }

func (m *tracedMap) Iterator() traits.Iterator {
	var keys []string
	for _, key := range m.fields.Keys() {
		keys = append(keys, terms.Text(key))
	}

	return types.NewStringList(types.DefaultTypeAdapter, keys).Iterator()
}

// object carries a CEL value through the library, which takes the result of ToUnstructured as it is, and calls nothing else.
type object struct {
	runtime.Object
	json.Marshaler
	value ref.Val
}

// ToUnstructured implements value.UnstructuredConverter of structured-merge-diff.
func (o *object) ToUnstructured() any { return o.value }

// Value returns an object in the form that Validate takes as its parameters. It returns nil for nil or null.
func Value(term *ast.Term) runtime.Object { return traced(term, nil) }

func traced(term *ast.Term, reads *[]read) runtime.Object {
	if terms.IsAbsent(term) {
		return nil
	}

	return &object{value: toCEL(term.Value, nil, reads)}
}
