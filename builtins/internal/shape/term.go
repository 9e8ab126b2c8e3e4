package shape

import (
	"regexp"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Term returns the table as a Rego value, with the attribute names of the notation.
func (t *Table) Term() *ast.Term {
	t.termOnce.Do(func() {
		t.term = ast.ObjectTerm(
			item("kinds", objectOf(t.kinds, func(kinds map[string]string) *ast.Term { return objectOf(kinds, ast.StringTerm) })),
			item("types", objectOf(t.types, (*objectType).term)),
		)
	})

	return t.term
}

func (o *objectType) term() *ast.Term {
	fields := item("fields", objectOf(o.fields, (*shape).term))
	if o.open {
		return ast.ObjectTerm(fields, ast.InternedItem("open", true))
	}

	return ast.ObjectTerm(fields)
}

func (s *shape) term() *ast.Term {
	items := [][2]*ast.Term{ast.InternedItem("type", s.kind)}

	texts := map[string]string{"as": s.alias, "since": s.since, "format": s.format, "hint": s.hint, "unique": s.unique}
	if s.object != nil {
		texts["name"] = s.object.name
	}

	for name, pattern := range map[string]*regexp.Regexp{"pattern": s.pattern, "when": s.when, "unless": s.unless} {
		if pattern != nil {
			texts[name] = pattern.String()
		}
	}

	for name, text := range texts {
		if text != "" {
			items = append(items, ast.InternedItem(name, text))
		}
	}

	for name, set := range map[string]bool{"required": s.required, "pointer": s.pointer && s.object == nil} {
		if set {
			items = append(items, ast.InternedItem(name, true))
		}
	}

	items = append(items, bounds("min", s.min, "max", s.max)...)
	items = append(items, bounds("min_items", s.minItems, "max_items", s.maxItems)...)

	if s.maxLength != nil {
		items = append(items, ast.InternedItem("max_length", *s.maxLength))
	}

	if s.enum != nil {
		items = append(items, item("enum", arrayOf(s.enum)))
	}

	if s.elem != nil {
		items = append(items, item("of", s.elem.term()))
	}

	return ast.ObjectTerm(items...)
}

func bounds(lowName string, low *int64, highName string, high *int64) [][2]*ast.Term {
	var items [][2]*ast.Term
	if low != nil {
		items = append(items, ast.InternedItem(lowName, *low))
	}

	if high != nil {
		items = append(items, ast.InternedItem(highName, *high))
	}

	return items
}

func item(key string, value *ast.Term) [2]*ast.Term { return ast.Item(ast.InternedTerm(key), value) }

func objectOf[V any](values map[string]V, term func(V) *ast.Term) *ast.Term {
	object := ast.NewObjectWithCapacity(len(values))
	for key, value := range values {
		object.Insert(ast.InternedTerm(key), term(value))
	}

	return ast.NewTerm(object)
}

func arrayOf(texts []string) *ast.Term {
	terms := make([]*ast.Term, len(texts))
	for i, text := range texts {
		terms[i] = ast.StringTerm(text)
	}

	return ast.ArrayTerm(terms...)
}
