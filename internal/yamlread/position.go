package yamlread

import (
	"maps"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

const (
	excerptLength = 160
	excerptLead   = 60
)

// entry is a value with the key that leads to it; a list item has none.
type entry struct {
	key, value *yaml.Node
}

// Locate finds the value at path. A map or a list is located by its key, and
// a missing field by its nearest parent.
func (d *Document) Locate(path fieldpath.Path) finding.Position {
	return d.locate(path, false)
}

// LocateKey finds the key that leads to the value at path.
func (d *Document) LocateKey(path fieldpath.Path) finding.Position {
	return d.locate(path, true)
}

func (d *Document) locate(path fieldpath.Path, atKey bool) finding.Position {
	if d.root == nil {
		return d.start
	}

	found, whole := d.find(path)

	node := found.value
	if found.key != nil && (atKey || !whole || !isOneLine(node)) {
		node = found.key
	}

	if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
		node = node.Content[0]
	}

	return d.text.position(node.Line, node.Column, width(node))
}

// Plain returns the position and text of the unquoted scalar at path, as its
// author wrote it. Position.Column is that of its anchor or tag, if it has one.
func (d *Document) Plain(path fieldpath.Path) (finding.Position, string, bool) {
	if d.root == nil {
		return finding.Position{}, "", false
	}

	found, whole := d.find(path)

	node := target(found.value)
	if !whole || node.Kind != yaml.ScalarNode || node.Style != 0 {
		return finding.Position{}, "", false
	}

	return d.text.position(node.Line, node.Column, width(node)), node.Value, true
}

// find follows path as far as it goes, and says whether that was to its end.
func (d *Document) find(path fieldpath.Path) (entry, bool) {
	current := entry{value: d.root}

	for _, step := range path {
		var next entry

		switch node := target(current.value); step := step.Value.(type) {
		case ast.String:
			next = d.index(node)[string(step)]
		case ast.Number:
			if i, ok := step.Int(); ok && node.Kind == yaml.SequenceNode && i >= 0 && i < len(node.Content) {
				next = entry{value: node.Content[i]}
			}
		}

		if next.value == nil {
			return current, false
		}

		current = next
	}

	return current, true
}

// index returns a mapping's entries by key, after merges. Of duplicate keys the last wins.
func (d *Document) index(node *yaml.Node) map[string]entry {
	cached, _ := d.indexes.Load(node)
	if entries, known := cached.(map[string]entry); known || node.Kind != yaml.MappingNode {
		return entries
	}

	entries := make(map[string]entry, len(node.Content)/2)

	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if isMergeKey(key) {
			for _, source := range mergeSources(value) {
				maps.Copy(entries, d.index(target(source)))
			}
		} else if name, err := resolveKey(key); err == nil {
			entries[name] = entry{key: key, value: value}
		}
	}

	d.indexes.Store(node, entries)

	return entries
}

func isOneLine(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode ||
		node.Kind == yaml.ScalarNode && !isEmpty(node) && node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0
}

func width(node *yaml.Node) int {
	width := utf8.RuneCountInString(node.Value)

	switch {
	case node.Kind == yaml.AliasNode:
		width += len("*")
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		width += len(`""`)
	}

	if node.Anchor != "" && node.Kind == yaml.ScalarNode {
		width += len("& ") + utf8.RuneCountInString(node.Anchor)
	}

	return max(width, 1)
}

// position turns a place in the text into a place in its file.
func (t *Text) position(line, column, width int) finding.Position {
	rest, first := t.lineFrom(line, 1), 1
	if len(rest) > excerptLength && column > excerptLead {
		first = column - excerptLead
		rest = t.lineFrom(line, first)
	}

	position := finding.Position{
		Line: t.line + line, Column: column, Width: width,
		Excerpt: string(rest[:offsetOf(rest, excerptLength)]), ExcerptColumn: first,
	}
	if line == 1 {
		position.Column += t.column
		position.ExcerptColumn += t.column
	}

	return position
}

// offsetOf returns the byte offset that lies count characters into text.
func offsetOf(text []byte, count int) int {
	offset := 0
	for ; count > 0 && offset < len(text); count-- {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}

	return offset
}

// Start is where the document begins. The column tells apart documents of JSON that share a line.
func (d *Document) Start() finding.Position {
	switch {
	case d.root == nil:
		return finding.Position{Line: d.start.Line, Column: d.start.Column}
	case d.root.Line == 1:
		return finding.Position{Line: d.text.line + 1, Column: d.text.column + d.root.Column}
	default:
		return finding.Position{Line: d.text.line + d.root.Line, Column: d.root.Column}
	}
}
