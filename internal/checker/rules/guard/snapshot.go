package guard

import (
	"maps"
	"slices"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/snapshot"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Write stores what Observe needs.
func (x *Index) Write(w *snapshot.Writer) {
	snapshot.WriteList(w, x.conditions, func(c condition) {
		w.Int(int(c.operator))
		w.Int(int(c.left))
		w.Int(int(c.right))
	})
	x.root.write(w)
}

// ReadIndex returns an index that can Observe. No guard can be added to it.
func ReadIndex(r *snapshot.Reader) *Index {
	conditions := snapshot.ReadList(r, func() condition {
		return condition{operator: operator(r.Int()), left: Guard(r.Int()), right: Guard(r.Int())}
	})

	return &Index{conditions: conditions, root: readProbe(r)}
}

func (p *probe) write(w *snapshot.Writer) {
	w.Int(int(p.exists))
	w.Term(p.key)
	snapshot.WriteList(w, p.asked, func(field *probe) { field.write(w) })
	snapshot.WriteList(w, slices.SortedFunc(maps.Keys(p.equals), ast.Value.Compare), func(constant ast.Value) {
		w.Term(ast.NewTerm(constant))
		w.Int(int(p.equals[constant]))
	})
	snapshot.WriteList(w, p.ranges, func(asked span) {
		w.Text(strconv.FormatInt(asked.low, 10))
		w.Text(strconv.FormatInt(asked.high, 10))
		w.Int(int(asked.fact))
	})

	if w.Bool(p.each != nil); p.each != nil {
		p.each.write(w)
	}
}

func readProbe(r *snapshot.Reader) *probe {
	p := &probe{exists: Guard(r.Int()), key: r.Term(), asked: snapshot.ReadList(r, func() *probe { return readProbe(r) })}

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

	if r.Bool() {
		p.each = readProbe(r)
	}

	return p
}
