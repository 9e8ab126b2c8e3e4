package shape

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// conditions are what "if=" may name. Each looks at several fields of a value, which neither a pattern nor a guard can.
// They only spare a rule the objects that are plainly right, so the twin of shape.scan leaves them out.
var conditions = map[string]func(object *ast.Term) bool{
	"request-above-limit":  hasRequestAboveLimit,
	"no-container-of-name": lacksNamedContainer,
	"holds-template":       holdsTemplate,
}

func hasRequestAboveLimit(resources *ast.Term) bool {
	return terms.Object(resources, "limits").Until(func(name, limit *ast.Term) bool {
		request := terms.At(resources, "requests", terms.Text(name))
		if request == nil || request.Equal(limit) {
			return false
		}

		// The scan has left out the quantities that do not parse.
		asked, _ := format.ParseQuantity(terms.Literal(request))
		allowed, _ := format.ParseQuantity(terms.Literal(limit))

		return asked.Cmp(allowed) > 0
	})
}

func lacksNamedContainer(gameServerSpec *ast.Term) bool {
	name := terms.At(gameServerSpec, "container")

	return terms.IsAbsent(name) || !slices.ContainsFunc(terms.Items(gameServerSpec, "template", "spec", "containers"), func(container *ast.Term) bool {
		return name.Equal(terms.At(container, "name"))
	})
}

// holdsTemplate reports whether some key, at any depth, has "template" or "Template" in it.
func holdsTemplate(term *ast.Term) bool {
	switch value := term.Value.(type) {
	case ast.Object:
		return value.Until(func(key, child *ast.Term) bool {
			return strings.Contains(terms.Text(key), "emplate") || holdsTemplate(child)
		})
	case *ast.Array:
		return value.Until(holdsTemplate)
	default:
		return false
	}
}
