package yamlread

import (
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// builder makes a value of YAML nodes, and notes what the reading changed.
type builder struct {
	text  *Text
	path  fieldpath.Path
	notes Notes
	noted int // the notes so far, weighed by their paths
	size  int // of the value as JSON, roughly and without escapes
	err   *SyntaxError

	aliases []*yaml.Node // those being expanded, outermost first
}

func newBuilder(text *Text) *builder {
	return &builder{text: text, path: make(fieldpath.Path, 0, 16)}
}

// addNote appends a note on the current path. Past maxNoted, each list keeps only its first.
func addNote[T any](b *builder, list *[]T, note func(fieldpath.Path) T) {
	if b.noted += 16 + len(b.path); b.noted <= maxNoted || *list == nil {
		*list = append(*list, note(slices.Clone(b.path)))
	}
}

func (b *builder) noteFault(reason string) {
	addNote(b, &b.notes.Faults, func(path fieldpath.Path) Fault { return Fault{Path: path, Reason: reason} })
}

// noteReplaced reports invalid UTF-8 in a key or a value. In a comment it does no harm.
func (b *builder) noteReplaced(text string) {
	if b.text.stream.isLossy && strings.Contains(text, replacement) {
		b.noteFault("some bytes here are not UTF-8, and kubectl silently sends U+FFFD in their place; save the file as UTF-8")
	}
}

func (b *builder) fail(node *yaml.Node, reason string) *ast.Term {
	if len(b.aliases) > 0 {
		node = b.aliases[0]
	}

	if b.err == nil {
		b.err = errorAt(node, reason)
	}

	return ast.InternedNullTerm
}

func (b *builder) value(node *yaml.Node) *ast.Term {
	b.size += len(node.Value) + len(`"",`)

	switch {
	case b.err != nil:
		return ast.InternedNullTerm
	case len(b.path)+len(b.aliases) > MaxDepth:
		return b.fail(node, fmt.Sprintf("the document is nested more than %d levels deep", MaxDepth))
	}

	switch node.Kind {
	case yaml.AliasNode:
		return b.alias(node)
	case yaml.MappingNode:
		return b.mapping(node)
	case yaml.SequenceNode:
		items := make([]*ast.Term, len(node.Content))
		for i, item := range node.Content {
			items[i] = b.child(ast.InternedTerm(i), item)
		}

		return ast.ArrayTerm(items...)
	default:
		return b.scalar(node)
	}
}

func (b *builder) child(step *ast.Term, node *yaml.Node) *ast.Term {
	b.path = append(b.path, step)
	value := b.value(node)
	b.path = b.path[:len(b.path)-1]

	return value
}

func (b *builder) alias(node *yaml.Node) *ast.Term {
	b.aliases = append(b.aliases, node)
	value := b.value(node.Alias)
	b.aliases = b.aliases[:len(b.aliases)-1]

	return value
}

func (b *builder) scalar(node *yaml.Node) *ast.Term {
	resolved, err := resolve(node)
	if err != nil {
		b.noteFault("the value " + err.Error())

		return ast.InternedNullTerm
	}

	value := ast.NewTerm(resolved.value)

	switch text := resolved.value.(type) {
	case ast.String:
		b.noteReplaced(string(text))

		if strings.Contains(string(text), "e+") || strings.Contains(string(text), "%!") {
			addNote(b, &b.notes.Printed, func(path fieldpath.Path) Printed { return Printed{Path: path, Value: string(text)} })
		}
	case ast.Number, ast.Boolean:
		if resolved.value.String() != node.Value {
			addNote(b, &b.notes.Respelled, func(path fieldpath.Path) Respelling {
				return Respelling{Path: path, Text: node.Value, Value: []byte(value.String()), Rounded: resolved.roundedFrom(node.Value)}
			})
		}
	}

	return value
}
