package yamlread

import (
	"sync"

	"go.yaml.in/yaml/v4"
)

// idleParsers lend their nodes to one document after another.
var idleParsers sync.Pool

// lightDocument returns nil unless the text is one simple map, and no list.
// Its nodes take more memory than its value and are needed only to place a
// finding, so the document keeps none, and parses again if it must.
func (t *Text) lightDocument() (doc *Document, isSimple bool) {
	if t.isJSON || t.broken != nil {
		return nil, false
	}

	parser, isIdle := idleParsers.Get().(*simpleParser)
	if !isIdle {
		parser = &simpleParser{}
	}

	defer idleParsers.Put(parser)

	root := parser.parse(t.data)
	if root == nil {
		return nil, false
	}

	if t.list != nil {
		root = root.Content[0]
	}

	tree := Tree{text: t, root: root, membership: t.membership}
	if _, list := tree.asList(); list != nil || root.Kind != yaml.MappingNode {
		return nil, true
	}

	doc = tree.Document()
	if doc.root != nil {
		doc.root, doc.isLight = &yaml.Node{Kind: root.Kind, Line: root.Line, Column: root.Column}, true
	}

	return doc, true
}

// nodes returns the root with all that is below it.
func (d *Document) nodes() *yaml.Node {
	if d.isLight {
		d.root, d.isLight = d.text.Parse()[0].root, false
	}

	return d.root
}
