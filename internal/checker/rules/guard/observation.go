package guard

import (
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

type truth uint8

const (
	undecided truth = iota
	holds
	fails
)

// truths holds a truth for each condition, four to a byte.
type truths []byte

func (t truths) of(guard Guard) truth { return truth(t[guard>>2] >> (guard & 3 * 2) & 3) }

func (t truths) set(guard Guard, is truth) {
	shift := guard & 3 * 2
	t[guard>>2] = t[guard>>2]&^(3<<shift) | byte(is)<<shift
}

// Observation is what one input says about the guards. It is not safe for concurrent use.
type Observation struct {
	index  *Index
	truths truths
	// operands are kept, since a call is run only when a guard depends on its result.
	operands []operand
}

// Observe looks once at each part of the input that a guard asks about.
func (x *Index) Observe(input *ast.Term) *Observation {
	seen, isReused := x.released.Get().(*Observation)
	if !isReused {
		seen = &Observation{index: x, truths: make(truths, len(x.conditions)/4+1)}
	}

	x.root.observe(input, seen)
	x.memo.complete(seen.truths, x.settle)

	return seen
}

// Release lets a later Observe use the memory. The observation must not be used again.
func (o *Observation) Release() {
	clear(o.truths)
	clear(o.operands)
	o.operands = o.operands[:0]
	o.index.released.Put(o)
}

// settle decides each condition that depends on no call. A condition comes after its parts, so one pass is enough.
func (x *Index) settle(known truths) {
	for i, c := range x.conditions {
		guard, left, right := Guard(i), known.of(c.left), known.of(c.right)

		switch {
		case c.operator == both && left == holds && right == holds, c.operator == either && (left == holds || right == holds):
			known.set(guard, holds)
		case c.operator == observed && known.of(guard) == undecided,
			c.operator == both && (left == fails || right == fails),
			c.operator == either && left == fails && right == fails,
			(c.operator == called || c.operator == derived) && left == fails:
			known.set(guard, fails)
		}
	}
}

// Allows reports whether a body with this guard may have a result.
func (o *Observation) Allows(guard Guard) bool {
	if o.truths.of(guard) == undecided {
		o.decide(guard)
	}

	return o.truths.of(guard) == holds
}

func (o *Observation) decide(guard Guard) {
	o.truths.set(guard, fails)

	switch c := o.index.conditions[guard]; {
	case c.operator == both && o.Allows(c.left) && o.Allows(c.right),
		c.operator == either && (o.Allows(c.left) || o.Allows(c.right)):
		o.truths.set(guard, holds)
	case c.operator == called && o.Allows(c.left):
		o.run(o.index.calls[guard])
	case c.operator == derived:
		// This runs the call above the fact, which records the fact if it holds.
		o.Allows(c.left)
	}
}

// memoSize is the number of entries in the memo. Objects with the same fields share one.
const memoSize = 256

// memo remembers what follows from a set of observed facts. It starts afresh when it is full.
type memo struct {
	mutex   sync.Mutex
	settled map[string]truths
}

func (m *memo) complete(known truths, settle func(truths)) {
	m.mutex.Lock()
	settled := m.settled[string(known)]
	m.mutex.Unlock()

	if copy(known, settled) > 0 {
		return
	}

	facts := string(known)
	settle(known)

	m.mutex.Lock()
	defer m.mutex.Unlock()

	if len(m.settled)%memoSize == 0 {
		m.settled = map[string]truths{}
	}

	m.settled[facts] = slices.Clone(known)
}
