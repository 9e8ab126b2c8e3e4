// Package terms reads OPA values that have not been checked. Each function takes any term, or nil.
package terms

import (
	"encoding/json"
	"math"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/labels"
)

// At returns what lies under a chain of keys, or nil.
func At(term *ast.Term, keys ...string) *ast.Term {
	for _, key := range keys {
		if term == nil {
			return nil
		}

		object, isObject := term.Value.(ast.Object)
		if !isObject {
			return nil
		}

		term = object.Get(ast.InternedTerm(key))
	}

	return term
}

// Text returns the string under a chain of keys, and "" for anything else.
func Text(term *ast.Term, keys ...string) string {
	if term = At(term, keys...); term == nil {
		return ""
	}

	text, _ := term.Value.(ast.String)

	return string(text)
}

// Literal returns the text of a string or the digits of a number, and "" for anything else.
func Literal(term *ast.Term) string {
	if term != nil {
		if number, isNumber := term.Value.(ast.Number); isNumber {
			return string(number)
		}
	}

	return Text(term)
}

// Object returns the object under a chain of keys, and an empty one for anything else.
func Object(term *ast.Term, keys ...string) ast.Object {
	if term = At(term, keys...); term != nil {
		if object, isObject := term.Value.(ast.Object); isObject {
			return object
		}
	}

	return ast.NewObject()
}

// Items returns those of the array or set under a chain of keys, and nil for anything else.
func Items(term *ast.Term, keys ...string) []*ast.Term {
	if term = At(term, keys...); term == nil {
		return nil
	}

	var found []*ast.Term

	switch list := term.Value.(type) {
	case *ast.Array:
		list.Foreach(func(item *ast.Term) { found = append(found, item) })
	case ast.Set:
		found = list.Slice()
	}

	return found
}

// IsAbsent reports whether the term is nil or null.
func IsAbsent(term *ast.Term) bool {
	return term == nil || term.Value == ast.NullValue
}

// IsTrue reports whether true lies under a chain of keys.
func IsTrue(term *ast.Term, keys ...string) bool {
	return ast.InternedTerm(true).Equal(At(term, keys...))
}

// Int returns the integer under a chain of keys, and false for anything else.
func Int(term *ast.Term, keys ...string) (int, bool) {
	if term = At(term, keys...); term == nil {
		return 0, false
	}

	number, _ := term.Value.(ast.Number)

	return number.Int()
}

// With returns a copy that has another value at a path of keys and indexes, or none for nil.
// It adds the maps that lead to a value, and shares the rest.
func With(root *ast.Term, path []*ast.Term, value *ast.Term) *ast.Term {
	if len(path) == 0 {
		return value
	}

	if index, isIndex := Int(path[0]); isIndex {
		items := Items(root)
		items[index] = With(items[index], path[1:], value)

		return ast.ArrayTerm(items...)
	}

	fields := Object(root)
	if value == nil && fields.Get(path[0]) == nil {
		return root
	}

	changed := fields.Diff(ast.NewObject(ast.Item(path[0], path[0])))
	if child := With(fields.Get(path[0]), path[1:], value); child != nil {
		changed.Insert(path[0], child)
	}

	return ast.NewTerm(changed)
}

// Without returns a copy that lacks what lies under a chain of keys.
func Without(root *ast.Term, keys ...string) *ast.Term {
	path := make([]*ast.Term, len(keys))
	for i, key := range keys {
		path[i] = ast.InternedTerm(key)
	}

	return With(root, path, nil)
}

// JSON encodes a value that was read from YAML or JSON, with every digit of its numbers.
func JSON(value ast.Value) json.RawMessage {
	// Only a value that Rego has computed can fail.
	plain, _ := ast.JSON(value)
	encoded, _ := json.Marshal(plain)

	return encoded
}

// Labels returns those of an object, as a selector reads them.
func Labels(object ast.Value) labels.Set {
	set := labels.Set{}
	Object(ast.NewTerm(object), "metadata", "labels").Foreach(func(key, value *ast.Term) { set[Text(key)] = Text(value) })

	return set
}

// Plain returns a value as the API server decodes it. CEL gives false errors unless each whole number is an int64.
func Plain(value ast.Value) any {
	switch value := value.(type) {
	case ast.Object:
		object := make(map[string]any, value.Len())
		value.Foreach(func(key, child *ast.Term) { object[Text(key)] = Plain(child.Value) })

		return object
	case *ast.Array:
		list := make([]any, value.Len())
		for i := range list {
			list[i] = Plain(value.Elem(i).Value)
		}

		return list
	case ast.String:
		return string(value)
	case ast.Boolean:
		return bool(value)
	case ast.Number:
		if exact, err := json.Number(value).Int64(); err == nil {
			return exact
		}

		// kubectl sends 3.0 as 3.
		number, _ := json.Number(value).Float64()
		if number == math.Trunc(number) && math.Abs(number) < math.MaxInt64 {
			return int64(number)
		}

		return number
	default:
		return nil
	}
}
