package guard

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// callable lists the builtins that a guard may call. Each is cheap, depends only on its arguments, and has a result unless it fails.
var callable = []string{
	"contains", "count", "endswith", "equal", "internal.member_2", "json.marshal", "neq", "regex.match", "split", "startswith",
	"k8s.is_format", "k8s.validate_annotations", "k8s.validate_labels",
}

// descend is a pseudo-builtin that follows a path. Unlike object.get, it may start at an array.
const descend = "descend"

// call is a builtin with a constant for each argument but one, which comes from the input.
type call struct {
	builtin string
	// args holds nil in the place of the operand.
	args            []*ast.Term
	operand, result *probe
}

// apply runs the call on an operand. It returns false if the call is undefined or fails.
func (c *call) apply(operand *ast.Term) *ast.Term {
	result := ast.InternedTerm(false)

	if c.builtin == descend {
		for i := 1; i < len(c.args) && operand != nil; i++ {
			operand = operand.Get(c.args[i])
		}

		return cmp.Or(operand, result)
	}

	args := slices.Clone(c.args)
	args[slices.Index(args, nil)] = operand

	_ = topdown.GetBuiltin(c.builtin)(topdown.BuiltinContext{Metrics: metrics.NoOp()}, args, func(term *ast.Term) error {
		result = term

		return nil
	})

	return result
}

// called returns what a builtin may give. That is known if all of its arguments but one are constants.
func (x *Index) called(builtin string, args []value) value {
	template, open := make([]*ast.Term, len(args)), -1

	for i, arg := range args {
		switch {
		case len(arg) == 1 && arg[0].constant != nil && (open >= 0 || i < len(args)-1):
			template[i] = ast.NewTerm(arg[0].constant)
		case open >= 0:
			return unknown
		default:
			open = i
		}
	}

	return x.applied(builtin, template, args[open])
}

// get returns what lies at a path below a value, or false where there is nothing.
func (x *Index) get(from value, path ...*ast.Term) value {
	return x.applied(descend, append([]*ast.Term{nil}, path...), from)
}

func (x *Index) applied(builtin string, template []*ast.Term, operand value) value {
	var results value

	for _, from := range operand {
		result, pending := origin{when: from.when}, call{builtin: builtin, args: template, operand: from.input}

		if from.input != nil {
			result.input = x.resultOf(pending)
		} else if from.constant != nil {
			result.constant = pending.apply(ast.NewTerm(from.constant)).Value
		}

		results = append(results, result)
	}

	return results
}

// resultOf returns the probe for the results of a call. Equal calls share one.
func (x *Index) resultOf(c call) *probe {
	for _, known := range c.operand.calls {
		if known.builtin == c.builtin && slices.EqualFunc(known.args, c.args, (*ast.Term).Equal) {
			return known.result
		}
	}

	c.result = &probe{exists: x.add(condition{operator: called, left: c.operand.exists})}
	c.operand.calls, x.calls[c.result.exists] = append(c.operand.calls, &c), &c

	return c.result
}

// operand is a value that was found at a probe with calls.
type operand struct {
	at    *probe
	value *ast.Term
}

// run observes the results of a call, for each value that was found at its operand.
func (o *Observation) run(c *call) {
	for _, found := range o.operands {
		if found.at == c.operand {
			c.result.observe(c.apply(found.value), o)
		}
	}
}
