// Package guard finds out which Rego bodies cannot hold for an input, without
// evaluating them.
//
// It reads a compiled body for what it needs of the input: that a path exists,
// that it holds one of some constants, or that it is above or below an integer.
// A path may lead through a cheap builtin, such as regex.match. Whatever it does not
// understand counts as possible, so a guard can only rule out a body that has no result.
package guard

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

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
	called                   // the fact that a call has an operand; asking for it runs the call
	derived                  // a fact about the result of a call
	both
	either
)

// condition is a fact about the input, or the AND or OR of two guards. The left of a fact is its precondition,
// such as that the parent of a field exists.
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
	calls      map[Guard]*call
	rules      map[*ast.TreeNode]value
	memo       memo
	released   sync.Pool
}

// NewIndex returns an index without guards.
func NewIndex(compiler *ast.Compiler) *Index {
	return &Index{
		compiler:   compiler,
		conditions: make([]condition, always+1),
		shared:     map[condition]Guard{},
		root:       &probe{exists: always},
		calls:      map[Guard]*call{},
		rules:      map[*ast.TreeNode]value{},
	}
}

// Add returns the guard of a compiled body.
func (x *Index) Add(body ast.Body) Guard {
	return newScope(x, nil).body(body)
}

func (x *Index) newFact(within Guard) Guard {
	if above := x.conditions[within].operator; above == called || above == derived {
		return x.add(condition{operator: derived, left: within})
	}

	return x.add(condition{operator: observed, left: within})
}

func (x *Index) add(c condition) Guard {
	x.conditions = append(x.conditions, c)

	return Guard(len(x.conditions) - 1)
}

func (x *Index) and(a, b Guard) Guard { return x.join(both, a, b, never, always) }
func (x *Index) or(a, b Guard) Guard  { return x.join(either, a, b, always, never) }

// join returns a AND b, or a OR b. The decisive guard alone settles the result, and the neutral one changes nothing.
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
		x.shared[joined] = x.add(joined)
	}

	return x.shared[joined]
}

// lookAhead is how many joins deep implies searches. Each implication that it finds saves a condition.
const lookAhead = 3

// implies reports whether b plainly holds whenever a does.
func (x *Index) implies(a, b Guard, depth int) bool {
	switch c := x.conditions[a]; {
	case a == b:
		return true
	case a <= always || depth == 0:
		return false
	case c.operator == both:
		return x.implies(c.left, b, depth-1) || x.implies(c.right, b, depth-1)
	case c.operator == either:
		return x.implies(c.left, b, depth-1) && x.implies(c.right, b, depth-1)
	default:
		return x.implies(c.left, b, depth)
	}
}
