// Package snapshot stores compiled Rego in a form that loads many times faster than OPA can parse and compile it.
// The format is private to one build: a snapshot is generated, embedded, and a test fails if it is stale.
package snapshot

import (
	"encoding/binary"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Writer writes numbers, strings and syntax trees. The same calls always give the same bytes.
type Writer struct {
	data []byte
	// texts numbers the strings, so that each is stored once.
	texts map[string]int
	err   error
}

// Bytes returns what was written, or the first node that has no encoding.
func (w *Writer) Bytes() ([]byte, error) { return w.data, w.err }

// Int writes a number.
func (w *Writer) Int(n int) { w.data = binary.AppendUvarint(w.data, uint64(n)) }

// Bool writes a truth value.
func (w *Writer) Bool(is bool) {
	if is {
		w.Int(1)
	} else {
		w.Int(0)
	}
}

// Text writes a string's number and, the first time, the string.
func (w *Writer) Text(text string) {
	if number, known := w.texts[text]; known {
		w.Int(number)

		return
	}

	if w.texts == nil {
		w.texts = map[string]int{}
	}

	w.Int(len(w.texts))
	w.Int(len(text))
	w.texts[text], w.data = len(w.texts), append(w.data, text...)
}

// WriteList writes a length, and then each item.
func WriteList[T any](w *Writer, items []T, write func(T)) {
	w.Int(len(items))

	for _, item := range items {
		write(item)
	}
}

// Reader reads back, in the same order, what a Writer wrote.
type Reader struct {
	data  []byte
	at    int
	texts []*text
	last  *ast.Location
}

// text is a string, with the one term that all of its uses as a number, a string or a variable share.
type text struct {
	string
	terms [varTerm - numberTerm + 1]*ast.Term
}

// NewReader trusts its data, which is a part of the program.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Int reads a number.
func (r *Reader) Int() int {
	n, size := binary.Uvarint(r.data[r.at:])
	r.at += size

	return int(n)
}

// Bool reads a truth value.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Text reads a string.
func (r *Reader) Text() string { return r.text().string }

func (r *Reader) text() *text {
	number := r.Int()
	if number == len(r.texts) {
		size := r.Int()
		r.texts, r.at = append(r.texts, &text{string: string(r.data[r.at : r.at+size])}), r.at+size
	}

	return r.texts[number]
}

// ReadList reads what WriteList wrote. An empty list is nil.
func ReadList[T any](r *Reader, read func() T) []T {
	size := r.Int()
	if size == 0 {
		return nil
	}

	items := make([]T, size)
	for i := range items {
		items[i] = read()
	}

	return items
}
