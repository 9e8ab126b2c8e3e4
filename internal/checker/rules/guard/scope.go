package guard

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
)

// scope follows one body from top to bottom. The compiler has ordered it so
// that variables are bound before use, and has moved nested calls into expressions of their own.
type scope struct {
	*Index

	vars  map[ast.Var]value
	needs Guard
}

func newScope(index *Index, outer map[ast.Var]value) *scope {
	vars := make(map[ast.Var]value, len(outer))
	maps.Copy(vars, outer)

	return &scope{Index: index, vars: vars, needs: always}
}

func (s *scope) require(guard Guard) { s.needs = s.and(s.needs, guard) }

// use returns the value of a term that must be defined for the body to go on.
func (s *scope) use(term *ast.Term) value {
	v := s.term(term)
	if _, isVar := term.Value.(ast.Var); !isVar {
		s.require(s.defined(v))
	}

	return v
}

func (s *scope) body(body ast.Body) Guard {
	for _, expr := range body {
		switch term, isTerm := expr.Terms.(*ast.Term); {
		case len(expr.With) > 0:
		case expr.Negated:
			s.require(s.fails(expr.Complement()))
		case isTerm:
			s.use(term)
		case expr.IsCall():
			s.call(expr.Operator(), expr.Operands())
		}

		s.bindRest(expr.Vars(ast.VarVisitorParams{SkipRefCallHead: true, SkipClosures: true}))
	}

	return s.needs
}

// bindRest makes unknown the variables that were bound in a way that the scope does not follow, as by [a, b] := pair.
// Otherwise a later comparison with such a variable would be mistaken for an assignment.
func (s *scope) bindRest(names ast.VarSet) {
	for name := range names {
		if s.isFree(ast.NewTerm(name)) {
			s.vars[name] = unknown
		}
	}
}

func (s *scope) call(operator ast.Ref, operands []*ast.Term) {
	name := ""
	if !operator[0].Equal(ast.DefaultRootDocument) {
		name = operator.String()
	}

	switch {
	case name == ast.Equality.Name:
		if s.isFree(operands[0]) {
			s.unify(operands[0], s.use(operands[1]))
		} else {
			s.unify(operands[1], s.use(operands[0]))
		}
	case name == ast.Equal.Name && len(operands) == 2:
		s.require(s.equal(s.use(operands[0]), s.use(operands[1])))
	case spans[name] != nil && len(operands) == 2:
		s.require(s.ordered(s.use(operands[0]), s.use(operands[1]), spans[name]))
	case name == ast.Member.Name && len(operands) == 2:
		s.require(s.equal(s.use(operands[0]), s.lookup(s.use(operands[1]), unknown)))
	default:
		arity := min(max(s.compiler.GetArity(operator), 0), len(operands))

		args := make([]value, arity)
		for i := range args {
			args[i] = s.use(operands[i])
		}

		result := s.builtin(name, args)
		if name == "" {
			result = s.function(operator, args)
			s.require(s.defined(result))
		}

		if len(operands) > arity {
			s.unify(operands[arity], result)
		} else if slices.Contains(callable, name) && ast.BuiltinMap[name].Decl.Result() == types.B {
			s.require(s.equal(result, isTrue))
		}
	}
}

// builtin follows the few builtins that hand on parts of their arguments, and those that a guard may call.
func (s *scope) builtin(name string, args []value) value {
	switch name {
	case ast.ObjectGet.Name:
		if len(args[1]) == 1 && args[1][0].constant != nil {
			return s.union(s.follow(args[0], args[1][0].constant), args[2])
		}
	case ast.ArrayConcat.Name, ast.Or.Name:
		return collectionOf(s.union(s.lookup(args[0], unknown), s.lookup(args[1], unknown)))
	}

	if slices.Contains(callable, name) {
		return s.called(name, args)
	}

	return unknown
}

// follow takes the key of object.get, which may be a path.
func (s *scope) follow(from value, key ast.Value) value {
	path, isPath := key.(*ast.Array)
	if !isPath {
		path = ast.NewArray(ast.NewTerm(key))
	}

	path.Foreach(func(step *ast.Term) { from = s.lookup(from, value{{when: always, constant: step.Value}}) })

	return from
}

func (s *scope) isFree(term *ast.Term) bool {
	name, isVar := term.Value.(ast.Var)
	_, bound := s.vars[name]

	return isVar && !bound && !ast.RootDocumentNames.Contains(term)
}

func (s *scope) unify(term *ast.Term, v value) {
	if name, _ := term.Value.(ast.Var); s.isFree(term) {
		s.vars[name] = v
	} else {
		s.require(s.equal(s.use(term), v))
	}
}

func (s *scope) term(term *ast.Term) value {
	switch t := term.Value.(type) {
	case ast.Var:
		if bound, found := s.vars[t]; found {
			return bound
		}
	case ast.Ref:
		return s.ref(t)
	case *ast.ArrayComprehension:
		return s.comprehension(t.Term, t.Body)
	case *ast.SetComprehension:
		return s.comprehension(t.Term, t.Body)
	case *ast.ObjectComprehension:
		return s.comprehension(t.Value, t.Body)
	default:
		return s.literal(t)
	}

	return unknown
}

func (s *scope) comprehension(item *ast.Term, body ast.Body) value {
	inner := newScope(s.Index, s.vars)

	return collectionOf(inner.result(item, body))
}

// result returns the value of a rule's head, under the guard of its body.
func (s *scope) result(head *ast.Term, body ast.Body) value {
	s.body(body)
	v := s.use(head)

	return s.given(s.needs, v)
}

func (s *scope) literal(literal ast.Value) value {
	if ast.IsConstant(literal) {
		return value{{when: always, constant: literal}}
	}

	var items value

	add := func(item *ast.Term) { items = s.union(items, s.term(item)) }

	switch literal := literal.(type) {
	case *ast.Array:
		literal.Foreach(add)
	case ast.Set:
		literal.Foreach(add)
	case ast.Object:
		fields := map[ast.String]value{}

		for _, key := range literal.Keys() {
			name, isName := key.Value.(ast.String)
			if !isName {
				return unknown
			}

			fields[name] = s.term(literal.Get(key))
		}

		return value{{when: always, fields: fields}}
	default:
		return unknown
	}

	return collectionOf(items)
}

func (s *scope) ref(ref ast.Ref) value {
	var current value

	rest := ref[1:]

	switch {
	case ref[0].Equal(ast.InputRootDocument):
		current = value{{when: always, input: s.root}}
	case ref[0].Equal(ast.DefaultRootDocument):
		current, rest = s.document(ref)
	default:
		current = s.term(ref[0])
	}

	for _, step := range rest {
		key := s.term(step)
		if name, _ := step.Value.(ast.Var); s.isFree(step) {
			s.vars[name] = s.keys(current)
		}

		current = s.lookup(current, key)
	}

	return current
}
