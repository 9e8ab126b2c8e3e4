package snapshot

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// The tags of terms.
const (
	noTerm = iota
	nullTerm
	booleanTerm
	numberTerm
	stringTerm
	varTerm
	refTerm
	callTerm
	arrayTerm
	setTerm
	objectTerm
	arrayComprehension
	setComprehension
	objectComprehension
)

// Term writes a term, which may be nil.
func (w *Writer) Term(term *ast.Term) {
	if term == nil {
		w.Int(noTerm)

		return
	}

	switch value := term.Value.(type) {
	case ast.Null:
		w.Int(nullTerm)
	case ast.Boolean:
		w.Int(booleanTerm)
		w.Bool(bool(value))
	case ast.Number:
		w.Int(numberTerm)
		w.Text(string(value))
	case ast.String:
		w.Int(stringTerm)
		w.Text(string(value))
	case ast.Var:
		w.Int(varTerm)
		w.Text(string(value))
	case ast.Ref:
		w.tagged(refTerm, value...)
	case ast.Call:
		w.tagged(callTerm, value...)
	case *ast.Array:
		w.tagged(arrayTerm, terms.Items(term)...)
	case ast.Set:
		w.tagged(setTerm, value.Slice()...)
	case ast.Object:
		var entries []*ast.Term

		value.Foreach(func(key, item *ast.Term) { entries = append(entries, key, item) })
		w.tagged(objectTerm, entries...)
	case *ast.ArrayComprehension:
		w.tagged(arrayComprehension, value.Term)
		w.body(value.Body)
	case *ast.SetComprehension:
		w.tagged(setComprehension, value.Term)
		w.body(value.Body)
	case *ast.ObjectComprehension:
		w.tagged(objectComprehension, value.Key, value.Value)
		w.body(value.Body)
	default:
		w.err = cmp.Or(w.err, fmt.Errorf("%v: a snapshot cannot hold a %T", term.Location, value))
	}
}

func (w *Writer) tagged(tag int, parts ...*ast.Term) {
	w.Int(tag)
	WriteList(w, parts, w.Term)
}

// Term reads a term, or nil.
func (r *Reader) Term() *ast.Term {
	switch tag := r.Int(); tag {
	case noTerm:
		return nil
	case nullTerm:
		return ast.InternedNullTerm
	case booleanTerm:
		return ast.InternedTerm(r.Bool())
	case numberTerm, stringTerm, varTerm:
		return r.text().term(tag)
	default:
		return r.composite(tag, ReadList(r, r.Term))
	}
}

func (t *text) term(tag int) *ast.Term {
	term := &t.terms[tag-numberTerm]

	switch {
	case *term != nil:
	case tag == numberTerm:
		*term = ast.NewTerm(ast.Number(t.string))
	case tag == stringTerm:
		*term = ast.InternedTerm(t.string)
	default:
		*term = ast.VarTerm(t.string)
	}

	return *term
}

func (r *Reader) composite(tag int, parts []*ast.Term) *ast.Term {
	switch tag {
	case refTerm:
		return ast.RefTerm(parts...)
	case callTerm:
		return ast.CallTerm(parts...)
	case arrayTerm:
		return ast.ArrayTerm(parts...)
	case setTerm:
		return ast.SetTerm(parts...)
	case objectTerm:
		object := ast.NewObjectWithCapacity(len(parts) / 2)
		for entry := range slices.Chunk(parts, 2) {
			object.Insert(entry[0], entry[1])
		}

		return ast.NewTerm(object)
	case arrayComprehension:
		return ast.ArrayComprehensionTerm(parts[0], r.body())
	case setComprehension:
		return ast.SetComprehensionTerm(parts[0], r.body())
	default:
		return ast.ObjectComprehensionTerm(parts[0], parts[1], r.body())
	}
}
