package yamlread

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v4"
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
	light, isSimple := t.lightDocument()
	if light != nil {
		return []*Document{light}
	}

	parse := parseGeneral
	if isSimple {
		parse = parseYAML
	}

	var docs []*Document

	for _, tree := range t.parseWith(parse) {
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

// Parse returns the text's document, or none if it is empty.
func (t *Text) Parse() []Tree { return t.parseWith(parseYAML) }

type yamlParser func(data []byte) ([]*yaml.Node, *SyntaxError)

func (t *Text) parseWith(parse yamlParser) []Tree {
	roots, err := t.roots(parse)

	trees := make([]Tree, 0, 1)
	for _, root := range roots {
		trees = append(trees, Tree{text: t, root: root, membership: t.membership})
	}

	if err != nil {
		trees = append(trees, Tree{text: t, err: err, membership: t.membership})
	}

	return trees
}

func (t *Text) roots(parse yamlParser) ([]*yaml.Node, *SyntaxError) {
	switch {
	case t.broken != nil:
		return nil, t.broken
	case t.isJSON:
		return []*yaml.Node{(&cursor{data: t.data, line: 1, column: 1}).node()}, nil
	}

	roots, err := parse(t.data)
	if t.list != nil && len(roots) > 0 {
		// An item that was cut from a list still has its dash.
		return roots[0].Content, err
	}

	return roots, err
}

func parseYAML(data []byte) ([]*yaml.Node, *SyntaxError) {
	if root := new(simpleParser).parse(data); root != nil {
		return []*yaml.Node{root}, nil
	}

	return parseGeneral(data)
}

func parseGeneral(data []byte) ([]*yaml.Node, *SyntaxError) {
	roots, err := parseAny(data)
	if tooMany := checkAliases(roots); tooMany != nil {
		return nil, tooMany
	}

	return roots, err
}

// parseAny can find several documents, since Split does not cut at a lone carriage return.
func parseAny(data []byte) ([]*yaml.Node, *SyntaxError) {
	loader, err := yaml.NewLoader(bytes.NewReader(data))

	var roots []*yaml.Node

	for err == nil {
		var document yaml.Node
		if err = loader.Load(&document); err == nil && len(document.Content) == 1 && !isEmpty(document.Content[0]) {
			roots = append(roots, document.Content[0])
		}
	}

	if errors.Is(err, io.EOF) {
		return roots, nil
	}

	return roots, yamlError(err)
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && node.Value == ""
}

func yamlError(err error) *SyntaxError {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return &SyntaxError{Line: 1, Reason: "not valid YAML: " + err.Error()}
	}

	mark, reason := load.Mark, "not valid YAML: "+load.Message
	if load.ContextMsg != "" {
		reason += " " + load.ContextMsg
		// The parser notices an unclosed quote, bracket or key only lines later.
		if load.Stage == yaml.ScannerStage && !strings.Contains(load.Message, "tab") ||
			strings.Contains(load.ContextMsg, "flow") {
			mark = load.ContextMark
		}
	}

	return &SyntaxError{Line: max(mark.Line, 1), Column: mark.Column, Reason: reason}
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
	doc.start, doc.membership = t.text.position(err.Line, err.Column, 1), t.membership

	return doc
}
