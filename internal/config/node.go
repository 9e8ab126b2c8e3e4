package config

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/spell"
)

// node is a value of the configuration that knows its line. Its
// methods record what is wrong and carry on, so that one run names every mistake.
type node struct {
	doc    document.Document
	path   fieldpath.Path
	value  ast.Value
	errors *[]error
	// schema is set only while the format is being described.
	schema *schema
}

func newRoot(doc document.Document) node {
	root := node{doc: doc, value: doc.Value, errors: new([]error)}
	for _, fault := range doc.Notes.Problems() {
		node{doc: doc, path: fault.Path, errors: root.errors}.fail(fault.Reason)
	}

	return root
}

func (n node) err() error { return errors.Join(*n.errors...) }

func (n node) fail(reason string) {
	if n.schema != nil {
		return
	}

	place := fmt.Sprintf("%s:%d", n.doc.File, n.doc.YAML.LocateKey(n.path).Line)
	if len(n.path) > 0 {
		place += ": " + n.path.String()
	}

	*n.errors = append(*n.errors, errors.New(place+": "+reason))
}

func (n node) child(step, value *ast.Term) node {
	n.path, n.value = append(slices.Clone(n.path), step), value.Value

	return n
}

func (n node) isNull() bool { return n.value == ast.NullValue }

// entries visits a map. A null stands for an empty one.
func (n node) entries(visit func(key string, value node)) {
	if n.schema != nil {
		n.accepts(schema{Type: []string{"object", "null"}, Others: n.describe(func(value node) { visit("", value) })})
	}

	object, ok := n.value.(ast.Object)
	if !ok {
		if !n.isNull() {
			n.fail("want a map")
		}

		return
	}

	object.Foreach(func(key, value *ast.Term) {
		name, _ := key.Value.(ast.String)
		visit(string(name), n.child(key, value))
	})
}

// fields visits a map whose keys are fixed.
func (n node) fields(readers map[string]func(node)) {
	if n.schema != nil {
		n.describeFields(readers)

		return
	}

	n.entries(func(key string, value node) {
		if read, known := readers[key]; known {
			read(value)
		} else {
			value.fail(spell.Unknown("key", key, slices.Sorted(maps.Keys(readers))))
		}
	})
}

// items visits a list. A null stands for an empty one.
func (n node) items(visit func(node)) {
	if n.schema != nil {
		n.accepts(schema{Type: []string{"array", "null"}, Items: n.describe(visit)})
	}

	list, ok := n.value.(*ast.Array)
	if !ok {
		if !n.isNull() {
			n.fail("want a list")
		}

		return
	}

	for i := range list.Len() {
		visit(n.child(ast.InternedTerm(i), list.Elem(i)))
	}
}

func (n node) text() string {
	n.accepts(schema{Type: []string{"string"}})

	text, ok := n.value.(ast.String)
	if !ok {
		n.fail("want a string")
	}

	return string(text)
}

// texts reads a list of strings.
func (n node) texts() (texts []string) {
	n.items(func(item node) { texts = append(texts, item.text()) })

	return texts
}

func (n node) boolean() bool {
	n.accepts(schema{Type: []string{"boolean"}})

	value, ok := n.value.(ast.Boolean)
	if !ok {
		n.fail("want true or false")
	}

	return bool(value)
}

// oneOf reads a word. YAML turns a bare off into false, so false reads as "off".
func (n node) oneOf(words ...string) string {
	n.accepts(schema{Enum: enumOf(words)})

	word, _ := n.value.(ast.String)
	if n.value == ast.Boolean(false) {
		word = off
	}

	if !slices.Contains(words, string(word)) {
		n.fail("want one of " + strings.Join(words, ", "))
	}

	return string(word)
}

// integer reads a whole number from low to high, bare or quoted.
func (n node) integer(low, high int64) int64 {
	n.accepts(schema{Type: []string{"integer", "string"}, Minimum: &low, Maximum: &high})

	value, ok := new(big.Int).SetString(strings.Trim(n.value.String(), `"`), 10)
	if !ok || !value.IsInt64() || value.Int64() < low || value.Int64() > high {
		n.fail(fmt.Sprintf("want a whole number from %d to %d", low, high))

		return low
	}

	return value.Int64()
}

func (n node) location() finding.Location {
	if n.schema != nil {
		return finding.Location{}
	}

	return n.doc.Locate(n.path)
}
