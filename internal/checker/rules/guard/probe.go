package guard

import (
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
)

// probe is a path into the input, in a tree of all the paths that guards ask about.
type probe struct {
	exists Guard
	fields map[ast.String]*probe
	// key is set on a field.
	key *ast.Term
	// asked holds the values of fields, since a map is slow to range over.
	asked []*probe
	// each stands for the value at any key or index, and keys for that key or index.
	each, keys *probe
	// equals holds a fact for each string or boolean that the value is compared with.
	equals map[ast.Value]Guard
	// ranges does the same for integers.
	ranges []span
	// calls are the builtins that take the value as an argument.
	calls []*call
}

// span is the fact that a value lies between two integers, both included.
type span struct {
	low, high int64
	fact      Guard
}

func (x *Index) field(parent *probe, key ast.String) *probe {
	if parent.fields == nil {
		parent.fields = map[ast.String]*probe{}
	}

	if parent.fields[key] == nil {
		parent.fields[key] = &probe{exists: x.newFact(parent.exists), key: ast.InternedTerm(string(key))}
		parent.asked = append(parent.asked, parent.fields[key])
	}

	return parent.fields[key]
}

func (x *Index) each(parent *probe) *probe {
	if parent.each == nil {
		parent.each = &probe{exists: x.newFact(parent.exists)}
	}

	return parent.each
}

func (x *Index) anyKey(parent *probe) *probe {
	if parent.keys == nil {
		parent.keys = &probe{exists: x.newFact(parent.exists)}
	}

	return parent.keys
}

func (x *Index) equals(at *probe, constant ast.Value) Guard {
	if n, isInteger := integerOf(constant); isInteger {
		return x.between(at, n, n)
	}

	if !isMapKey(constant) {
		return always
	}

	if at.equals == nil {
		at.equals = map[ast.Value]Guard{}
	}

	if _, known := at.equals[constant]; !known {
		at.equals[constant] = x.newFact(at.exists)
	}

	return at.equals[constant]
}

func (x *Index) between(at *probe, low, high int64) Guard {
	for _, known := range at.ranges {
		if known.low == low && known.high == high {
			return known.fact
		}
	}

	fact := x.newFact(at.exists)
	at.ranges = append(at.ranges, span{low: low, high: high, fact: fact})

	return fact
}

func integerOf(value ast.Value) (int64, bool) {
	number, isNumber := value.(ast.Number)
	if !isNumber {
		return 0, false
	}

	n, err := strconv.ParseInt(string(number), 10, 64)

	return n, err == nil
}

// isMapKey reports whether Go's == agrees with Rego's on a value. It does not for collections, or for numbers, since 1 equals 1.0.
func isMapKey(value ast.Value) bool {
	switch value.(type) {
	case ast.String, ast.Boolean:
		return true
	default:
		return false
	}
}

func (p *probe) observe(term *ast.Term, seen *Observation) {
	seen.truths.set(p.exists, holds)

	if p.calls != nil {
		seen.operands = append(seen.operands, operand{at: p, value: term})
	}

	if p.equals != nil && isMapKey(term.Value) {
		if fact, asked := p.equals[term.Value]; asked {
			seen.truths.set(fact, holds)
		}
	}

	for _, asked := range p.ranges {
		// Rego also orders floats and other types against an integer, so those may lie anywhere.
		if n, isInteger := integerOf(term.Value); !isInteger || asked.low <= n && n <= asked.high {
			seen.truths.set(asked.fact, holds)
		}
	}

	if p.fields == nil && !p.isRangedOver() {
		return
	}

	switch collection := term.Value.(type) {
	case ast.Object:
		p.observeObject(collection, seen)
	case ast.Set:
		collection.Foreach(func(member *ast.Term) { p.observeEntry(member, member, seen) })
	case *ast.Array:
		for i := 0; p.isRangedOver() && i < collection.Len(); i++ {
			p.observeEntry(ast.InternedTerm(i), collection.Elem(i), seen)
		}
	}
}

func (p *probe) isRangedOver() bool { return p.each != nil || p.keys != nil }

// observeObject goes through whichever is shorter: the object, or the fields that are asked about.
func (p *probe) observeObject(object ast.Object, seen *Observation) {
	if p.isRangedOver() || len(p.asked) > object.Len() {
		object.Foreach(func(key, child *ast.Term) { p.observeEntry(key, child, seen) })

		return
	}

	for _, field := range p.asked {
		if child := object.Get(field.key); child != nil {
			field.observe(child, seen)
		}
	}
}

func (p *probe) observeEntry(key, child *ast.Term, seen *Observation) {
	if name, ok := key.Value.(ast.String); ok {
		if field := p.fields[name]; field != nil {
			field.observe(child, seen)
		}
	}

	if p.each != nil {
		p.each.observe(child, seen)
	}

	if p.keys != nil {
		p.keys.observe(key, seen)
	}
}
