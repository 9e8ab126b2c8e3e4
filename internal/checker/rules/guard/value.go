package guard

import (
	"maps"
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// maxOrigins keeps the analysis cheap: a value with more is simply unknown.
const maxOrigins = 48

// value is the abstract value of a term: a list of all that it may stand for. An empty one is undefined.
type value []origin

// origin is one possibility. With none of its last four fields set, it is anything at all.
type origin struct {
	// when must hold for the term to take this origin.
	when Guard

	input    *probe
	constant ast.Value
	// fields describes an object literal, and items any other collection that a rule builds.
	fields map[ast.String]value
	items  *value
}

var (
	unknown = value{{when: always}}
	isTrue  = value{{when: always, constant: ast.Boolean(true)}}
	isFalse = value{{when: always, constant: ast.Boolean(false)}}
)

func collectionOf(items value) value { return value{{when: always, items: &items}} }

// defined is the guard under which the value exists at all.
func (x *Index) defined(v value) Guard {
	guard := never
	for _, o := range v {
		guard = x.or(guard, o.when)
	}

	return guard
}

// given narrows a value to the inputs for which the guard holds.
func (x *Index) given(guard Guard, v value) value {
	if guard == always {
		return v
	}

	narrowed := make(value, 0, len(v))

	for _, o := range v {
		if o.when = x.and(guard, o.when); o.when != never {
			narrowed = append(narrowed, o)
		}
	}

	return narrowed
}

func (x *Index) union(a, b value) value {
	if len(a) == 0 {
		return b
	}

	joined := slices.Concat(a, b)
	if len(joined) > maxOrigins {
		return value{{when: x.defined(joined)}}
	}

	return joined
}

// lookup is collection[key].
func (x *Index) lookup(collection, key value) value {
	var result value

	for _, from := range collection {
		for _, k := range key {
			result = x.union(result, x.given(x.and(x.and(from.when, k.when), x.hasKey(from, k)), x.lookupOne(from, k.constant)))
		}
	}

	return result
}

// hasKey is the guard under which a table with constant keys has a part of the input among its keys.
func (x *Index) hasKey(table, key origin) Guard {
	if key.input == nil || table.constant == nil && table.fields == nil {
		return always
	}

	key.when = always

	return x.equal(x.keys(value{table}), value{key})
}

// lookupOne takes a nil key for one that is not known.
func (x *Index) lookupOne(from origin, key ast.Value) value {
	name, isName := key.(ast.String)
	_, isIndex := key.(ast.Number)

	switch {
	case from.input != nil && isIndex && x.conditions[from.input.exists].operator == called:
		// An index into a call's result, as in split(x, "/")[0], is followed exactly. In the input, one probe stands for all items.
		return x.get(value{{when: always, input: from.input}}, ast.NewTerm(key))
	case from.input != nil && isName:
		child := x.field(from.input, name)

		return value{{when: child.exists, input: child}}
	case from.input != nil:
		child := x.each(from.input)

		return value{{when: child.exists, input: child}}
	case from.fields != nil && isName:
		return from.fields[name]
	case from.items != nil:
		return *from.items
	case from.constant != nil && isName:
		if found, err := from.constant.Find(ast.Ref{ast.NewTerm(name)}); err == nil {
			return value{{when: always, constant: found}}
		}

		return nil
	case from.constant != nil:
		return x.members(from.constant)
	default:
		return unknown
	}
}

func (x *Index) members(collection ast.Value) value {
	var members value

	add := func(term *ast.Term) { members = x.union(members, value{{when: always, constant: term.Value}}) }

	switch collection := collection.(type) {
	case *ast.Array:
		collection.Foreach(add)
	case ast.Set:
		collection.Foreach(add)
	case ast.Object:
		collection.Foreach(func(_, child *ast.Term) { add(child) })
	}

	return members
}

// keys returns what a variable may be after it has ranged over the collection.
func (x *Index) keys(collection value) value {
	var keys value

	for _, from := range collection {
		if from.input != nil {
			keys = x.union(keys, value{{when: always, input: x.anyKey(from.input)}})

			continue
		}

		switch constant := from.constant.(type) {
		case ast.Set:
			keys = x.union(keys, x.members(constant))
		case ast.Object:
			keys = x.union(keys, x.members(ast.NewArray(constant.Keys()...)))
		default:
			if from.fields == nil {
				return unknown
			}

			for _, name := range slices.Sorted(maps.Keys(from.fields)) {
				keys = x.union(keys, value{{when: always, constant: name}})
			}
		}
	}

	return keys
}

// equal is the guard under which two values may be the same.
func (x *Index) equal(a, b value) Guard { return x.anyPair(a, b, x.equalOne) }

// spans gives, for each comparison with n, the integers that satisfy it.
var spans = map[string]func(n int64) (low, high int64){
	ast.GreaterThan.Name:   func(n int64) (int64, int64) { return n + 1, math.MaxInt64 },
	ast.GreaterThanEq.Name: func(n int64) (int64, int64) { return n, math.MaxInt64 },
	ast.LessThan.Name:      func(n int64) (int64, int64) { return math.MinInt64, n - 1 },
	ast.LessThanEq.Name:    func(n int64) (int64, int64) { return math.MinInt64, n },
}

// ordered is the guard under which a may lie in the span that b gives.
func (x *Index) ordered(a, b value, span func(int64) (low, high int64)) Guard {
	return x.anyPair(a, b, func(left, right origin) Guard {
		bound, isInteger := integerOf(right.constant)
		if !isInteger || bound == math.MinInt64 || bound == math.MaxInt64 {
			return always
		}

		low, high := span(bound)
		if left.input != nil {
			return x.between(left.input, low, high)
		}

		if n, isInteger := integerOf(left.constant); isInteger && (n < low || n > high) {
			return never
		}

		return always
	})
}

func (x *Index) anyPair(a, b value, compare func(left, right origin) Guard) Guard {
	guard := never

	for _, left := range a {
		for _, right := range b {
			guard = x.or(guard, x.and(compare(left, right), x.and(left.when, right.when)))
		}
	}

	return guard
}

func (x *Index) equalOne(a, b origin) Guard {
	switch {
	case a.constant != nil && b.constant != nil && a.constant.Compare(b.constant) != 0:
		return never
	case a.input != nil && b.constant != nil:
		return x.equals(a.input, b.constant)
	case b.input != nil && a.constant != nil:
		return x.equals(b.input, a.constant)
	default:
		return always
	}
}
