// Package guard finds out which Rego bodies cannot hold for an input, without
// evaluating them.
//
// It reads a compiled body for what it needs of the input: that a path exists,
// that it holds one of some constants, or that it is above or below an integer. Whatever
// it does not understand counts as possible, so a guard can only rule out a body
// that has no result.
package guard

import "github.com/open-policy-agent/opa/v1/ast"

// Guard is a condition on the input that a body needs to hold.
type Guard int32

const (
	never Guard = iota
	always
)

// Always is the guard that rules nothing out.
const Always = always

type operator uint8

const (
	observed operator = iota // a fact that a probe records
	both
	either
)

// condition joins two guards. An observed one has, as its left, the fact that must hold for it to be observed.
type condition struct {
	operator    operator
	left, right Guard
}

// Index holds the guards of one compiled policy. Add them all, from one
// goroutine, before the first call of Observe, which is safe for concurrent use.
type Index struct {
	compiler   *ast.Compiler
	conditions []condition
	shared     map[condition]Guard
	root       *probe
	rules      map[*ast.TreeNode]value
}

// NewIndex returns an index without guards.
func NewIndex(compiler *ast.Compiler) *Index {
	return &Index{
		compiler:   compiler,
		conditions: make([]condition, always+1),
		shared:     map[condition]Guard{},
		root:       &probe{exists: always},
		rules:      map[*ast.TreeNode]value{},
	}
}

// Add returns the guard of a compiled body.
func (x *Index) Add(body ast.Body) Guard {
	return newScope(x, nil).body(body)
}

func (x *Index) newFact(within Guard) Guard {
	x.conditions = append(x.conditions, condition{operator: observed, left: within})

	return Guard(len(x.conditions) - 1)
}

func (x *Index) and(a, b Guard) Guard { return x.join(both, a, b, never, always) }
func (x *Index) or(a, b Guard) Guard  { return x.join(either, a, b, always, never) }

func (x *Index) join(operator operator, a, b, decisive, neutral Guard) Guard {
	switch {
	case a == decisive || b == decisive:
		return decisive
	case a == neutral || a == b:
		return b
	case b == neutral:
		return a
	case operator == both && x.implies(a, b, lookAhead), operator == either && x.implies(b, a, lookAhead):
		return a
	case operator == both && x.implies(b, a, lookAhead), operator == either && x.implies(a, b, lookAhead):
		return b
	}

	joined := condition{operator: operator, left: a, right: b}
	if _, known := x.shared[joined]; !known {
		x.shared[joined] = Guard(len(x.conditions))
		x.conditions = append(x.conditions, joined)
	}

	return x.shared[joined]
}

// lookAhead is how many joins deep implies searches. What it finds keeps the conditions few.
const lookAhead = 3

// implies reports whether b plainly holds whenever a does.
func (x *Index) implies(a, b Guard, depth int) bool {
	switch c := x.conditions[a]; {
	case a == b:
		return true
	case a <= always || depth == 0:
		return false
	case c.operator == observed:
		return x.implies(c.left, b, depth)
	case c.operator == both:
		return x.implies(c.left, b, depth-1) || x.implies(c.right, b, depth-1)
	default:
		return x.implies(c.left, b, depth-1) && x.implies(c.right, b, depth-1)
	}
}

type truth uint8

const (
	undecided truth = iota
	holds
	fails
)

// Observation is what one input says about the guards.
type Observation struct {
	conditions []condition
	truths     []truth
}

// Observe looks once at each part of the input that a guard asks about.
func (x *Index) Observe(input *ast.Term) Observation {
	seen := Observation{conditions: x.conditions, truths: make([]truth, len(x.conditions))}
	x.root.observe(input, seen.truths)

	return seen
}

// Allows reports whether a body with this guard may have a result.
func (o Observation) Allows(guard Guard) bool {
	if o.truths[guard] == undecided {
		o.truths[guard] = fails

		switch c := o.conditions[guard]; {
		case c.operator == both && o.Allows(c.left) && o.Allows(c.right),
			c.operator == either && (o.Allows(c.left) || o.Allows(c.right)):
			o.truths[guard] = holds
		}
	}

	return o.truths[guard] == holds
}
