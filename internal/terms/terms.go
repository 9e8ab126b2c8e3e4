// Package terms reads OPA values that have not been checked. Each function takes any term, or nil.
package terms

import "github.com/open-policy-agent/opa/v1/ast"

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
	return term == nil || term.Equal(ast.InternedNullTerm)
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
