package checker

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// textBuiltins return a number as text. Each maps to what gives a number in its place.
var textBuiltins = map[string]string{"bigint.add": "bigint.sum", "bigint.mul": "bigint.product", "bigint.via_float64": "bigint.cmp"}

var orderings = []string{ast.LessThan.Name, ast.LessThanEq.Name, ast.GreaterThan.Name, ast.GreaterThanEq.Name}

// NoteOrderedText names each place where compiled modules order the text that a bigint builtin returns.
// It follows the text through variables, and through the values of rules and functions.
func (o PolicyOptions) NoteOrderedText(modules map[string]*ast.Module) {
	var rules []*ast.Rule

	for _, file := range slices.Sorted(maps.Keys(modules)) {
		ast.WalkRules(modules[file], func(rule *ast.Rule) bool {
			rules = append(rules, rule)

			return false
		})
	}

	// sources maps a builtin, a function or a rule that gives such text to the builtin that it comes from.
	sources := map[string]string{}
	for name := range textBuiltins {
		sources[name] = name
	}

	for known := 0; known < len(sources); {
		known = len(sources)

		for _, rule := range rules {
			if builtin := textIn(rule, sources).of(rule.Head.Value); builtin != "" {
				sources[rule.Ref().String()] = builtin
			}
		}
	}

	for _, rule := range rules {
		text := textIn(rule, sources)

		ast.WalkExprs(rule.Body, func(expr *ast.Expr) bool {
			if !expr.IsCall() || !slices.Contains(orderings, expr.Operator().String()) {
				return false
			}

			if builtin := max(text.of(expr.Operand(0)), text.of(expr.Operand(1))); builtin != "" {
				o.Notef("%s orders the text that %s returns, and Rego puts any text above any number; use %s",
					expr.Location, builtin, textBuiltins[builtin])
			}

			return false
		})
	}
}

// textValues are the variables of one rule, and the rules, that hold a builtin's text.
type textValues struct{ variables, sources map[string]string }

func (t textValues) of(term *ast.Term) string {
	if term == nil {
		return ""
	}

	switch value := term.Value.(type) {
	case ast.Var:
		return t.variables[string(value)]
	case ast.Ref:
		return t.sources[value.String()]
	default:
		return ""
	}
}

// textIn relies on the compiler, which gives each call an output variable and puts it before its uses.
func textIn(rule *ast.Rule, sources map[string]string) textValues {
	text := textValues{variables: map[string]string{}, sources: sources}

	mark := func(term *ast.Term, builtin string) {
		if name, isVariable := term.Value.(ast.Var); isVariable && builtin != "" {
			text.variables[string(name)] = builtin
		}
	}

	ast.WalkExprs(rule.Body, func(expr *ast.Expr) bool {
		switch operands := expr.Operands(); {
		case expr.IsEquality():
			mark(operands[0], text.of(operands[1]))
			mark(operands[1], text.of(operands[0]))
		case len(operands) > 0:
			mark(operands[len(operands)-1], sources[expr.Operator().String()])
		}

		return false
	})

	return text
}
