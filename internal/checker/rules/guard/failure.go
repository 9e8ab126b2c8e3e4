package guard

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// This file reads negations. "not e" holds only where e may fail, which is to be false or undefined.

// fails returns the guard under which an expression may fail, once the variables so far are bound.
func (s *scope) fails(expr *ast.Expr) Guard {
	// A copy, since looking at a term may bind its variables.
	inner := newScope(s.Index, s.vars)

	switch term, isTerm := expr.Terms.(*ast.Term); {
	case len(expr.With) > 0:
		return always
	case expr.Negated:
		return inner.body(ast.Body{expr.Complement()})
	case isTerm:
		return inner.termFails(term)
	case expr.IsCall():
		return inner.callFails(expr.Operator(), expr.Operands())
	default:
		return always
	}
}

func (s *scope) termFails(term *ast.Term) Guard {
	if _, isRef := term.Value.(ast.Ref); isRef {
		return s.missing(term)
	}

	return s.equal(s.term(term), isFalse)
}

// missing returns a guard that holds where a term is undefined. For a reference it also holds where that is false.
func (s *scope) missing(term *ast.Term) Guard {
	ref, isRef := term.Value.(ast.Ref)

	switch name, _ := term.Value.(ast.Var); {
	case ast.IsConstant(term.Value), s.vars[name] != nil:
		return never
	case !isRef || slices.ContainsFunc(ref[1:], func(step *ast.Term) bool { return !ast.IsScalar(step.Value) }):
		return always
	case ref[0].Equal(ast.DefaultRootDocument):
		return s.rulesFail(ref, nil)
	}

	return s.equal(s.get(s.ref(ref[:1]), ref[1:]...), isFalse)
}

func (s *scope) callFails(operator ast.Ref, operands []*ast.Term) Guard {
	name, arity := operator.String(), s.compiler.GetArity(operator)

	if name == ast.Equality.Name {
		// An assignment fails only for lack of a value.
		if i := slices.IndexFunc(operands, s.isFree); i >= 0 {
			return s.missing(operands[1-i])
		}

		name = ast.Equal.Name
	}

	if arity < 0 || len(operands) > arity && !s.isFree(operands[arity]) {
		return always
	}

	guard, args := never, make([]value, arity)
	for i := range args {
		guard, args[i] = s.or(guard, s.missing(operands[i])), s.term(operands[i])
	}

	switch {
	case operator[0].Equal(ast.DefaultRootDocument):
		return s.or(guard, s.rulesFail(operator, args))
	case !slices.Contains(callable, name) && name != ast.ObjectGet.Name:
		return always
	case len(operands) > arity:
		// The call has a result, or an error that ends the evaluation: builtin errors are strict.
		return guard
	default:
		return s.or(guard, s.equal(s.builtin(name, args), isFalse))
	}
}

// rulesFail returns the guard under which every definition of a rule or a function may fail.
func (x *Index) rulesFail(name ast.Ref, args []value) Guard {
	guard := always

	for _, rule := range x.compiler.GetRulesExact(name) {
		// Only a definition with a constant value shows, by holding, that the rule does not fail.
		if result := rule.Head.Value; !rule.Default && result != nil && ast.IsConstant(result.Value) && result.Value != ast.Boolean(false) &&
			rule.Head.Ref().IsGround() {
			guard = x.and(guard, newScope(x, nil).definitionFails(rule, args))
		}
	}

	return guard
}

// definitionFails holds where some expression may fail after those before it have held.
func (s *scope) definitionFails(rule *ast.Rule, args []value) Guard {
	if len(args) != len(rule.Head.Args) {
		return always
	}

	for i, parameter := range rule.Head.Args {
		if !s.isFree(parameter) {
			return always
		}

		s.unify(parameter, args[i])
	}

	guard := never

	for i, expr := range rule.Body {
		if guard = s.or(guard, s.and(s.needs, s.fails(expr))); guard == always {
			break
		}

		s.body(rule.Body[i : i+1])
	}

	return guard
}
