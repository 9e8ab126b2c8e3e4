package shape

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// scanner walks one object. Its methods return the value as the rules may
// trust it: the term itself if it fits, a stand-in if not, nil to leave it out.
type scanner struct {
	path     []*ast.Term
	owner    *objectType // the type whose field is being read
	nodes    map[string][]*ast.Term
	problems map[string][]*ast.Term
	large    []*ast.Term
}

// These bound the memory for an object that is nothing but faults. A path into what the table does not know may be long.
const (
	maxProblems     = 100_000 // of each kind
	maxUntypedLarge = 10_000
)

// Scan walks an object along its shape. tables/README.md describes the result.
func (t *Table) Scan(object *ast.Term) *ast.Term {
	scan := scanner{path: make([]*ast.Term, 0, 16), nodes: make(map[string][]*ast.Term, 24)}

	clean, kind := ast.ObjectTerm(), ""
	if root := t.rootOf(object); root != nil {
		scan.owner, kind = root, root.name
		clean = scan.value(object, &shape{kind: kindObject, object: root})
	}

	asArray := func(items []*ast.Term) *ast.Term { return ast.ArrayTerm(items...) }

	return ast.ObjectTerm(
		ast.InternedItem("kind", kind),
		item("object", clean),
		item("nodes", objectOf(scan.nodes, asArray)),
		item("problems", objectOf(scan.problems, asArray)),
		item("large_integers", asArray(scan.large)),
	)
}

func (t *Table) rootOf(object *ast.Term) *objectType {
	apiVersion, kind := terms.Text(object, "apiVersion"), terms.Text(object, "kind")
	if apiVersion == "" || kind == "" {
		return nil
	}

	if name, known := t.kinds[apiVersion][kind]; known {
		return t.types[name]
	}

	return t.types[unknownKind]
}

var pathKey, valueKey = ast.StringTerm("path"), ast.StringTerm("value")

func (s *scanner) here(value *ast.Term) [][2]*ast.Term {
	return [][2]*ast.Term{{pathKey, ast.ArrayTerm(slices.Clone(s.path)...)}, {valueKey, value}}
}

// report records a problem with the value at the current path.
func (s *scanner) report(kind string, value *ast.Term, details ...[2]*ast.Term) {
	if len(s.problems[kind]) == maxProblems {
		return
	}

	if s.problems == nil {
		s.problems = map[string][]*ast.Term{}
	}

	items := slices.Concat(s.here(value), details, [][2]*ast.Term{ast.InternedItem("in", s.owner.name)})
	s.problems[kind] = append(s.problems[kind], ast.ObjectTerm(items...))
}

func (s *scanner) push(step *ast.Term) { s.path = append(s.path, step) }
func (s *scanner) pop()                { s.path = s.path[:len(s.path)-1] }

func (s *scanner) value(term *ast.Term, want *shape) *ast.Term {
	clean := s.typed(term, want)

	// A stand-in for a map or a list is no part of what the author wrote.
	if clean == nil || ast.ValueName(clean.Value) != ast.ValueName(term.Value) {
		return clean
	}

	if want.object != nil {
		s.nodes[want.object.name] = append(s.nodes[want.object.name], ast.ObjectTerm(s.here(clean)...))
	}

	if want.alias != "" && want.lists(clean) {
		s.nodes[want.alias] = append(s.nodes[want.alias], ast.ObjectTerm(s.here(clean)...))
	}

	return clean
}

func (s *scanner) typed(term *ast.Term, want *shape) *ast.Term {
	object, isObject := term.Value.(ast.Object)
	list, isList := term.Value.(*ast.Array)

	switch {
	case want.kind == kindAny:
		s.untyped(term)

		return term
	case want.kind == kindObject && isObject:
		return s.object(term, object, want.object)
	case want.kind == kindMap && isObject:
		return s.entries(term, object, want)
	case want.kind == kindList && isList:
		return s.list(term, list, want)
	default:
		return s.scalar(term, want)
	}
}

func (s *scanner) object(term *ast.Term, object ast.Object, want *objectType) *ast.Term {
	outer := s.owner
	s.owner = want

	clean := s.rewrite(term, object, func(key ast.String, value *ast.Term) *ast.Term {
		field := want.fields[string(key)]

		switch {
		case field == nil && want.open:
			s.untyped(value)

			return value
		case field == nil:
			s.report("unknown", value)

			return nil
		case terms.IsAbsent(value), field.required && field.kind == kindString && value.Value == ast.String(""):
			return nil
		case field.since != "":
			s.report("recent", value, ast.InternedItem("since", field.since))
		}

		return s.value(value, field)
	})

	for _, name := range want.required {
		key := ast.InternedTerm(name)

		value := cmp.Or(object.Get(key), ast.InternedNullTerm)
		if terms.IsAbsent(value) || want.fields[name].kind == kindString && value.Value == ast.String("") {
			s.push(key)
			s.report("required", value)
			s.pop()
		}
	}

	s.owner = outer

	return clean
}

func (s *scanner) entries(term *ast.Term, object ast.Object, want *shape) *ast.Term {
	s.count(term, object.Len(), want)

	return s.rewrite(term, object, func(_ ast.String, value *ast.Term) *ast.Term {
		if terms.IsAbsent(value) {
			s.report("null", value, ast.InternedItem("want", want.elem.kind))

			return nil
		}

		return s.value(value, want.elem)
	})
}

// rewrite visits each entry, and copies the object only if visit changes one.
func (s *scanner) rewrite(term *ast.Term, object ast.Object, visit func(key ast.String, value *ast.Term) *ast.Term) *ast.Term {
	var changed map[*ast.Term]*ast.Term

	object.Foreach(func(key, value *ast.Term) {
		name, _ := key.Value.(ast.String)

		s.push(key)

		if clean := visit(name, value); clean != value {
			if changed == nil {
				changed = map[*ast.Term]*ast.Term{}
			}

			changed[key] = clean
		}

		s.pop()
	})

	if changed == nil {
		return term
	}

	clean := ast.NewObjectWithCapacity(object.Len())

	object.Foreach(func(key, value *ast.Term) {
		if replacement, found := changed[key]; found {
			value = replacement
		}

		if value != nil {
			clean.Insert(key, value)
		}
	})

	return ast.NewTerm(clean)
}

func (s *scanner) list(term *ast.Term, list *ast.Array, want *shape) *ast.Term {
	s.count(term, list.Len(), want)

	items, changed := make([]*ast.Term, list.Len()), false

	for i := range items {
		s.push(ast.InternedTerm(i))

		written := list.Elem(i)
		if zero := zeroOf(want.elem.kind, written); zero != nil {
			s.report("null", written, ast.InternedItem("want", want.elem.kind))
			written = zero
		}

		// Items keep their places, so one that does not fit is replaced and not left out.
		if items[i] = s.value(written, want.elem); items[i] == nil {
			items[i] = ast.InternedTerm(0)
		}

		changed = changed || items[i] != list.Elem(i)

		s.pop()
	}

	if want.unique != "" && len(items) > 1 {
		s.distinct(list, want.unique)
	}

	if changed {
		return ast.ArrayTerm(items...)
	}

	return term
}

// zeroOf returns what Go makes of a list item that is null, and nil for any other.
func zeroOf(kind string, item *ast.Term) *ast.Term {
	if !terms.IsAbsent(item) {
		return nil
	}

	switch kind {
	case kindString:
		return ast.InternedTerm("")
	case kindInt32, kindInt64:
		return ast.InternedTerm(0)
	case kindObject:
		return ast.ObjectTerm()
	default:
		return nil
	}
}

func (s *scanner) count(term *ast.Term, count int, want *shape) {
	if outside(int64(count), want.minItems, want.maxItems) {
		s.report("items", term, bounds("min", want.minItems, "max", want.maxItems)...)
	}
}

// distinct reports each item whose text, or the text in its field, was seen before.
func (s *scanner) distinct(list *ast.Array, field string) {
	seen := make(map[string]bool, list.Len())

	for i := range list.Len() {
		name, steps := terms.Text(list.Elem(i)), []*ast.Term{ast.InternedTerm(i)}
		if field != "." {
			name, steps = terms.Text(list.Elem(i), field), append(steps, ast.InternedTerm(field))
		}

		if name != "" && seen[name] {
			s.path = append(s.path, steps...)
			s.report("duplicate", ast.StringTerm(name))
			s.path = s.path[:len(s.path)-len(steps)]
		}

		seen[name] = true
	}
}

// untyped looks for large integers where the table knows nothing.
func (s *scanner) untyped(term *ast.Term) {
	switch value := term.Value.(type) {
	case ast.Number:
		if len(s.large) < maxUntypedLarge {
			s.noteIfLarge(term, value)
		}
	case ast.Object:
		value.Foreach(func(key, child *ast.Term) {
			s.push(key)
			s.untyped(child)
			s.pop()
		})
	case *ast.Array:
		for i := range value.Len() {
			s.push(ast.InternedTerm(i))
			s.untyped(value.Elem(i))
			s.pop()
		}
	}
}

func outside(n int64, low, high *int64) bool {
	return low != nil && n < *low || high != nil && n > *high
}
