package shape

import "github.com/open-policy-agent/opa/v1/ast"

// lists says whether a value goes under the shape's alias. A map does if one of its entries, read as KEY=VALUE, does.
func (s *shape) lists(term *ast.Term) bool {
	if s.condition != nil {
		return s.condition(term)
	}

	if s.when == nil && s.unless == nil {
		return true
	}

	if entries, isMap := term.Value.(ast.Object); isMap {
		return entries.Until(func(key, value *ast.Term) bool { return s.listsText(textOf(key.Value) + "=" + textOf(value.Value)) })
	}

	return s.listsText(textOf(term.Value))
}

func (s *shape) listsText(text string) bool {
	return (s.when == nil || s.when.MatchString(text)) && (s.unless == nil || !s.unless.MatchString(text))
}

// textOf returns a string itself, and "" for anything else.
func textOf(value ast.Value) string {
	text, _ := value.(ast.String)

	return string(text)
}
