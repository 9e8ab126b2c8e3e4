package guard

import (
	"maps"
	"slices"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/snapshot"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Write stores some guards, and what Observe needs for them. The analysis leaves many conditions that no guard uses.
func (x *Index) Write(w *snapshot.Writer, guards []Guard) {
	out := writer{Writer: w, numbers: map[Guard]Guard{never: never, always: always}, conditions: make([]condition, always+1)}
	for _, guard := range guards {
		out.keep(x.conditions, guard)
	}

	snapshot.WriteList(w, guards, out.guard)
	snapshot.WriteList(w, out.conditions, func(c condition) {
		w.Int(int(c.operator))
		w.Int(int(c.left))
		w.Int(int(c.right))
	})
	out.probe(x.root)
}

// ReadIndex returns the guards that were written, and an index that can Observe. No guard can be added to it.
func ReadIndex(r *snapshot.Reader) (*Index, []Guard) {
	guards := snapshot.ReadList(r, func() Guard { return Guard(r.Int()) })

	x := &Index{calls: map[Guard]*call{}}
	x.conditions = snapshot.ReadList(r, func() condition {
		return condition{operator: operator(r.Int()), left: Guard(r.Int()), right: Guard(r.Int())}
	})
	x.root = x.readProbe(r)

	return x, guards
}

// writer numbers afresh the conditions that are in use, each after its parts.
type writer struct {
	*snapshot.Writer

	numbers    map[Guard]Guard
	conditions []condition
}

func (w *writer) keep(all []condition, guard Guard) Guard {
	if !w.isKept(guard) {
		c := all[guard]
		c.left, c.right = w.keep(all, c.left), w.keep(all, c.right)
		w.numbers[guard], w.conditions = Guard(len(w.conditions)), append(w.conditions, c)
	}

	return w.numbers[guard]
}

func (w *writer) isKept(guard Guard) bool {
	_, isKept := w.numbers[guard]

	return isKept
}

func (w *writer) guard(guard Guard) { w.Int(int(w.numbers[guard])) }

// writeKept writes those of the items whose fact is in use.
func writeKept[T any](w *writer, items []T, fact func(T) Guard, write func(T)) {
	snapshot.WriteList(w.Writer, slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !w.isKept(fact(item)) }), write)
}

func (w *writer) probe(p *probe) {
	w.guard(p.exists)
	w.Term(p.key)
	writeKept(w, p.asked, func(field *probe) Guard { return field.exists }, w.probe)

	constants := slices.SortedFunc(maps.Keys(p.equals), ast.Value.Compare)
	writeKept(w, constants, func(constant ast.Value) Guard { return p.equals[constant] }, func(constant ast.Value) {
		w.Term(ast.NewTerm(constant))
		w.guard(p.equals[constant])
	})
	writeKept(w, p.ranges, func(asked span) Guard { return asked.fact }, func(asked span) {
		w.Text(strconv.FormatInt(asked.low, 10))
		w.Text(strconv.FormatInt(asked.high, 10))
		w.guard(asked.fact)
	})
	writeKept(w, p.calls, func(c *call) Guard { return c.result.exists }, func(c *call) {
		w.Text(c.builtin)
		snapshot.WriteList(w.Writer, c.args, w.Term)
		w.probe(c.result)
	})

	for _, child := range []*probe{p.each, p.keys} {
		isKept := child != nil && w.isKept(child.exists)
		if w.Bool(isKept); isKept {
			w.probe(child)
		}
	}
}

func (x *Index) readProbe(r *snapshot.Reader) *probe {
	p := &probe{exists: Guard(r.Int()), key: r.Term(), asked: snapshot.ReadList(r, func() *probe { return x.readProbe(r) })}

	if p.asked != nil {
		p.fields = make(map[ast.String]*probe, len(p.asked))
	}

	for _, field := range p.asked {
		p.fields[ast.String(terms.Text(field.key))] = field
	}

	if constants := r.Int(); constants > 0 {
		p.equals = make(map[ast.Value]Guard, constants)
		for range constants {
			constant := r.Term().Value
			p.equals[constant] = Guard(r.Int())
		}
	}

	p.ranges = snapshot.ReadList(r, func() span {
		low, _ := strconv.ParseInt(r.Text(), 10, 64)
		high, _ := strconv.ParseInt(r.Text(), 10, 64)

		return span{low: low, high: high, fact: Guard(r.Int())}
	})

	p.calls = snapshot.ReadList(r, func() *call {
		c := &call{builtin: r.Text(), args: snapshot.ReadList(r, r.Term), operand: p, result: x.readProbe(r)}
		x.calls[c.result.exists] = c

		return c
	})

	if r.Bool() {
		p.each = x.readProbe(r)
	}

	if r.Bool() {
		p.keys = x.readProbe(r)
	}

	return p
}
