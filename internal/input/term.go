package input

import "github.com/open-policy-agent/opa/v1/ast"

// These take any term or nil, since what they read has not been checked.

func child(term *ast.Term, key string) *ast.Term {
	if term == nil {
		return nil
	}

	return term.Get(ast.InternedTerm(key))
}

func textOf(term *ast.Term) string {
	if term == nil {
		return ""
	}

	text, _ := term.Value.(ast.String)

	return string(text)
}

func items(term *ast.Term) []*ast.Term {
	if term == nil {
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

func isAbsent(term *ast.Term) bool {
	return term == nil || term.Equal(ast.InternedNullTerm)
}
