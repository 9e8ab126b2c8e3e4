package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v4"
)

// Read returns a file's documents, with each list replaced by its items.
// What cannot be read comes back as a document too, with RoleUnreadable.
func Read(file string, data []byte) []*Document {
	var docs []*Document

	for _, text := range Split(file, data) {
		for _, tree := range text.Parse() {
			for _, item := range tree.Items() {
				docs = append(docs, item.Document())
			}
		}
	}

	return docs
}

// Tree is a parsed document whose value has not been built yet.
type Tree struct {
	text *Text
	root *yaml.Node
	err  *SyntaxError
	// An item of a typed list, such as a FleetList, may leave these to the list.
	apiVersion, kind string

	list    *yaml.Node // the outermost List that this is an item of
	follows bool       // another item of that List comes first
}

// Parse returns the text's document, or none if it is empty.
func (t *Text) Parse() []Tree {
	if t.broken != nil {
		return []Tree{{text: t, err: t.broken}}
	}

	if t.isJSON {
		return []Tree{{text: t, root: (&cursor{data: t.data, line: 1, column: 1}).node()}}
	}

	trees, err := t.parseYAML()
	if err != nil {
		trees = append(trees, Tree{text: t, err: err})
	}

	return trees
}

// parseYAML can find several documents, since Split does not cut at a lone carriage return.
func (t *Text) parseYAML() ([]Tree, *SyntaxError) {
	loader, err := yaml.NewLoader(bytes.NewReader(t.data))

	var trees []Tree

	for err == nil {
		var document yaml.Node
		if err = loader.Load(&document); err == nil && len(document.Content) == 1 && !isEmpty(document.Content[0]) {
			trees = append(trees, Tree{text: t, root: document.Content[0]})
		}
	}

	if errors.Is(err, io.EOF) {
		return trees, nil
	}

	return trees, yamlError(err)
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

// Items returns the items of a List or a typed list, and any other tree as it is.
func (t Tree) Items() []Tree {
	items, apiVersion, kind := t.listParts()
	if items == nil {
		return []Tree{t}
	}

	trees := make([]Tree, 0, len(items.Content))

	for _, node := range items.Content {
		item := Tree{text: t.text, root: node, apiVersion: apiVersion, kind: strings.TrimSuffix(kind, "List")}
		if node.Kind == yaml.AliasNode {
			// An alias may lead back to the list itself, so it is not opened here.
			trees = append(trees, item)
		} else {
			trees = append(trees, item.Items()...)
		}
	}

	for i := range trees {
		trees[i].list, trees[i].follows = t.root, i > 0
	}

	return trees
}

// listParts returns nil items unless the tree is a well-formed list. A
// malformed one stays whole, for the rules to report.
func (t Tree) listParts() (items *yaml.Node, apiVersion, kind string) {
	if t.root == nil || t.root.Kind != yaml.MappingNode {
		return nil, "", ""
	}

	seen := map[string]bool{}

	for i := 0; i < len(t.root.Content); i += 2 {
		key, value := t.root.Content[i].Value, target(t.root.Content[i+1])
		if seen[key] {
			return nil, "", ""
		}

		seen[key] = true

		switch key {
		case "apiVersion":
			apiVersion = value.Value
		case "kind":
			kind = value.Value
		case "items":
			items = t.root.Content[i+1]
		}
	}

	if items == nil || items.Kind != yaml.SequenceNode || apiVersion == "" || !strings.HasSuffix(kind, "List") {
		return nil, "", ""
	}

	// A custom resource may be called AllowList, and hold plain values.
	if kind != "List" && slices.ContainsFunc(items.Content, func(item *yaml.Node) bool { return target(item).Kind != yaml.MappingNode }) {
		return nil, "", ""
	}

	return items, apiVersion, kind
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

	doc := &Document{File: t.text.file, Value: value.Value, Role: RoleOther, text: t.text, root: t.root, list: t.list, follows: t.follows}
	for name, notes := range build.notes {
		doc.Annotate(name, ast.ArrayTerm(notes...))
	}

	if build.size > largeDocument {
		doc.Annotate("large", ast.InternedTerm(true))
	}

	if object, ok := value.Value.(ast.Object); ok {
		if t.kind != "" && doc.String("kind") == "" && doc.String("apiVersion") == "" {
			for key, text := range map[string]string{"apiVersion": t.apiVersion, "kind": t.kind} {
				object.Insert(ast.InternedTerm(key), ast.StringTerm(text))
			}
		}

		switch hasVersion, hasKind := doc.String("apiVersion") != "", doc.String("kind") != ""; {
		case hasVersion && hasKind:
			doc.Role = RoleObject
		case hasVersion != hasKind && object.Get(ast.InternedTerm("metadata")) != nil:
			doc.Role = RoleUntyped
		}
	}

	return doc
}

func (t Tree) unreadable(err *SyntaxError) *Document {
	doc := Unreadable(t.text.file, 0, err.Reason)
	doc.start = t.text.position(err.Line, err.Column, 1)
	doc.list, doc.follows = t.list, t.follows

	return doc
}

// Oversized returns the document that stands for a text above the size limit.
func (t *Text) Oversized(limit int64) *Document {
	return Unreadable(t.file, t.line+1, fmt.Sprintf("the document has %d bytes, more than the limit of %d", len(t.data), limit))
}
