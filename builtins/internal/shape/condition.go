package shape

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

// conditions are what "if=" may name. Each looks at several fields of a value, which neither a pattern nor a guard can.
// They only spare a rule the objects that are plainly right, so the twin of shape.scan leaves them out.
var conditions = map[string]func(object *ast.Term) bool{
	"request-above-limit":  hasRequestAboveLimit,
	"no-container-of-name": lacksNamedContainer,
	"holds-template":       holdsTemplate,
}

func hasRequestAboveLimit(resources *ast.Term) bool {
	requests := below(resources, "requests")
	limits, hasLimits := below(resources, "limits").Value.(ast.Object)

	return hasLimits && limits.Until(func(name, limit *ast.Term) bool {
		request := requests.Get(name)
		if request == nil || request.Equal(limit) {
			return false
		}

		// The scan has left out the quantities that do not parse.
		asked, _ := format.ParseQuantity(scalarText(request))
		allowed, _ := format.ParseQuantity(scalarText(limit))

		return asked.Cmp(allowed) > 0
	})
}

func lacksNamedContainer(gameServerSpec *ast.Term) bool {
	name := below(gameServerSpec, "container")
	containers, isList := below(gameServerSpec, "template", "spec", "containers").Value.(*ast.Array)

	return !isList || isNull(name) || !containers.Until(func(container *ast.Term) bool { return below(container, "name").Equal(name) })
}

// holdsTemplate reports whether some key, at any depth, has "template" or "Template" in it.
func holdsTemplate(term *ast.Term) bool {
	switch value := term.Value.(type) {
	case ast.Object:
		return value.Until(func(key, child *ast.Term) bool {
			return strings.Contains(textOf(key.Value), "emplate") || holdsTemplate(child)
		})
	case *ast.Array:
		return value.Until(holdsTemplate)
	default:
		return false
	}
}

// below returns the value at a path of keys, or null.
func below(term *ast.Term, keys ...string) *ast.Term {
	for _, key := range keys {
		if term = term.Get(ast.InternedTerm(key)); term == nil {
			return ast.InternedNullTerm
		}
	}

	return term
}

func scalarText(term *ast.Term) string {
	if number, isNumber := term.Value.(ast.Number); isNumber {
		return string(number)
	}

	return textOf(term.Value)
}
