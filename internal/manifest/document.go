// Package manifest turns bytes into documents: the values that kubectl would
// send, except that integers keep every digit, with the position and the
// spelling of each value.
package manifest

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v4"

	"github.com/fleetvet/fleetvet/internal/terms"
)

// Role says what a document is to the rules, which read it as input.source.role.
type Role string

// The roles that a document's content decides. Loaders of charts and packages define more.
const (
	RoleObject Role = "object"
	RoleOther  Role = "other"
	// RoleUntyped looks like an object, or is an item of a List, but lacks apiVersion or kind.
	RoleUntyped    Role = "untyped"
	RoleUnreadable Role = "unreadable"
)

// Document is one YAML or JSON document, or one item of a list.
// It is not safe for concurrent use.
type Document struct {
	File  string
	Value ast.Value
	Role  Role
	// Rendered marks the output of a template, whose lines are not the file's.
	Rendered bool

	text    *Text
	root    *yaml.Node
	isLight bool     // root has only its kind and place; see nodes
	start   Position // where a finding goes when there is no root
	notes   map[string]*ast.Term
	indexes map[*yaml.Node]map[string]entry
	membership
}

// Unreadable returns a document that stands for input which could not be read.
// Line 0 blames the file as a whole.
func Unreadable(file string, line int, reason string) *Document {
	doc := &Document{File: file, Value: ast.NullValue, Role: RoleUnreadable, start: Position{Line: line}}
	doc.Annotate(noteFaults, ast.ArrayTerm(note(nil, ast.InternedItem("msg", reason))))

	return doc
}

// Annotate tells the rules something that the value cannot: they read it as input.source[name].
func (d *Document) Annotate(name string, fact *ast.Term) {
	if d.notes == nil {
		d.notes = map[string]*ast.Term{}
	}

	d.notes[name] = fact
}

// Source returns what the rules read as input.source.
func (d *Document) Source() ast.Object {
	source := ast.NewObject(ast.InternedItem("role", string(d.Role)))
	for name, fact := range d.notes {
		source.Insert(ast.InternedTerm(name), fact)
	}

	return source
}

// String returns the text found under a chain of keys, or "".
func (d *Document) String(keys ...string) string {
	return terms.Text(&ast.Term{Value: d.Value}, keys...)
}

// Title names the object for people, as in "Fleet games/arena". It is "" for other documents.
func (d *Document) Title() string {
	if d.Role != RoleObject {
		return ""
	}

	name := d.String("metadata", "name")
	if namespace := d.String("metadata", "namespace"); namespace != "" && name != "" {
		name = namespace + "/" + name
	}

	return strings.TrimSpace(d.String("kind") + " " + name)
}
