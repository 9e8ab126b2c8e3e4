// Package yamlread turns bytes into the values that kubectl would send, except
// that integers keep every digit, with the position and the spelling of each value.
package yamlread

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Document is one YAML or JSON document, or one item of a List.
// Its methods are safe for concurrent use.
type Document struct {
	Value ast.Value
	Notes Notes
	// IsUnreadable says that there is no value. The first of the faults says why.
	IsUnreadable bool
	// IsEmptyList marks a List without items, which stands for no object.
	IsEmptyList bool

	text    *Text
	root    *yaml.Node
	start   finding.Position // where a finding goes when there is no root
	broken  []byte           // the text that could not be parsed
	indexes sync.Map         // by mapping node, its map[string]entry
	membership
}

// Blank returns a document without content, at a line. Line 0 means the file as a whole.
func Blank(line int) *Document {
	return &Document{Value: ast.NullValue, start: finding.Position{Line: line}}
}

// Unreadable returns a document that stands for input which could not be read.
func Unreadable(line int, reason string) *Document {
	doc := Blank(line)
	doc.IsUnreadable, doc.Notes.Faults = true, []Fault{{Reason: reason}}

	return doc
}

// FirstError says where and why a file cannot be read, or returns nil.
func FirstError(name string, data []byte) *SyntaxError {
	for _, doc := range Read(name, data) {
		if doc.IsUnreadable {
			return &SyntaxError{Line: doc.Start().Line, Reason: doc.Notes.Faults[0].Reason}
		}
	}

	return nil
}

// Text returns what the document was read from.
func (d *Document) Text() []byte {
	if d.text == nil {
		return d.broken
	}

	return d.text.data
}

// ListVersion returns the apiVersion of the List that the document is an item of, or "".
func (d *Document) ListVersion() string {
	if d.list == nil {
		return ""
	}

	return d.list.apiVersion
}

// Whole returns a List as it was written. Its first item gives the outermost
// List and the others give nil. Any other document, or an item of a Piece, gives itself.
func (d *Document) Whole() *Document {
	switch {
	case d.list == nil || d.list.whole == nil:
		return d
	case d.follows:
		return nil
	default:
		return d.list.whole().Document()
	}
}

// Elements returns a document for each element of a file that is one array. It returns false for any other document.
func (d *Document) Elements() ([]*Document, bool) {
	if d.root == nil || d.list != nil || d.root.Kind != yaml.SequenceNode || len(d.text.stream.texts) != 1 {
		return nil, false
	}

	elements := make([]*Document, len(d.root.Content))
	for i, item := range d.root.Content {
		elements[i] = Tree{text: d.text, root: item}.Document()
	}

	return elements, true
}

func (d *Document) field(key string) string { return terms.Text(&ast.Term{Value: d.Value}, key) }

func (d *Document) isTyped() bool { return d.field("apiVersion") != "" && d.field("kind") != "" }
