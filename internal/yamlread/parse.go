package yamlread

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"
)

// Read returns a file's documents, with each list replaced by its items.
// What cannot be read comes back as a document too. The file's name only says whether it is meant as JSON.
func Read(file string, data []byte) []*Document {
	var docs []*Document

	for _, document := range Split(file, data) {
		for _, text := range document.Within(MaxDocumentSize) {
			docs = append(docs, text.Documents()...)
		}
	}

	return docs
}

// Documents parses the text, and replaces each list by its items. An empty list is no object.
func (t *Text) Documents() []*Document {
	var docs []*Document

	trees := t.Parse()
	if t.refusal != nil && t.stream.holdsObjects() {
		doc := Unreadable(t.refusal.Line, t.refusal.Reason)
		doc.start.Column = t.refusal.Column
		docs, trees = append(docs, doc), slices.DeleteFunc(trees, func(tree Tree) bool { return tree.err != nil })
	}

	for _, tree := range trees {
		for _, item := range tree.items() {
			doc := item.Document()
			doc.IsEmptyList = strings.HasSuffix(doc.field("kind"), "List") && item.isEmptyList()
			docs = append(docs, doc)
		}
	}

	return docs
}

// Tree is a parsed document whose value has not been built yet.
type Tree struct {
	text *Text
	root *yaml.Node
	err  *SyntaxError
	membership
}

// Parse returns the text's document unless it is empty, and then one for what cannot be read, if there is any.
func (t *Text) Parse() []Tree {
	if t.part != nil {
		return t.parsePart()
	}

	return t.trees(t.parseOwn())
}

func (t *Text) trees(root *yaml.Node, err *SyntaxError) (trees []Tree) {
	switch {
	case root == nil:
	case t.list != nil && root.Kind == yaml.SequenceNode: // a run of items
		trees = t.itemTrees(t, root.Content)
	default:
		trees = []Tree{{text: t, root: root, membership: t.membership}}
	}

	if err != nil {
		trees = append(trees, Tree{text: t, err: err, membership: t.membership})
	}

	return trees
}

func (t *Text) parseOwn() (*yaml.Node, *SyntaxError) {
	switch {
	case t.broken != nil:
		return nil, t.broken
	case t.isJSON:
		return (&cursor{data: t.data, line: 1, column: 1}).node(), nil
	default:
		return t.parseYAML()
	}
}

// Document builds the tree's value.
func (t Tree) Document() *Document {
	if t.err != nil {
		return t.unreadable(t.err)
	}

	build := newBuilder(t.text)

	value := build.value(t.root)
	if build.err != nil {
		return t.unreadable(build.err)
	}

	doc := &Document{Value: value.Value, Notes: build.notes, text: t.text, root: t.root, membership: t.membership}
	doc.Notes.Large = build.size > largeDocument
	doc.inheritType()

	if build.noted > maxNoted && doc.isTyped() {
		return t.unreadable(errorAt(t.root, "too many keys and values are repeated, or change as YAML reads them, to list them all"))
	}

	return doc
}

func (d *Document) inheritType() {
	object, isObject := d.Value.(ast.Object)
	if isObject && d.list != nil && d.list.itemKind != "" && d.field("kind") == "" && d.field("apiVersion") == "" {
		object.Insert(ast.InternedTerm("apiVersion"), ast.StringTerm(d.list.apiVersion))
		object.Insert(ast.InternedTerm("kind"), ast.StringTerm(d.list.itemKind))
	}
}

func (t Tree) unreadable(err *SyntaxError) *Document {
	doc := Unreadable(0, err.Reason)
	doc.start, doc.membership, doc.broken = t.text.position(err.Line, err.Column, 1), t.membership, t.text.data

	return doc
}
