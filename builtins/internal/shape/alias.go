package shape

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// lists says whether a value goes under the shape's alias. A map does if one of its entries, read as KEY=VALUE, does.
func (s *shape) lists(term *ast.Term) bool {
	if s.condition != nil {
		return s.condition(term)
	}

	if s.when == nil && s.unless == nil {
		return true
	}

	if entries, isMap := term.Value.(ast.Object); isMap {
		return entries.Until(func(key, value *ast.Term) bool { return s.listsText(terms.Text(key) + "=" + terms.Text(value)) })
	}

	return s.listsText(terms.Text(term))
}

func (s *shape) listsText(text string) bool {
	return (s.when == nil || s.when.MatchString(text)) && (s.unless == nil || !s.unless.MatchString(text))
}
