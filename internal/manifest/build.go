package manifest

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v4"
)

// Names under input.source. Each holds a list of notes with a path, and is absent when empty.
const (
	noteFaults      = "faults"       // {msg}: what kubectl cannot turn into JSON
	noteRespelled   = "respelled"    // {text, value, rounded}: a scalar sent in another spelling
	noteRetypedKeys = "retyped_keys" // {text}: a key sent in another spelling
	noteDuplicates  = "duplicates"   // {line, same}: a key that was given before, on that line, perhaps with the same value
	noteMergedOver  = "merged_over"  // {line}: a key, on that line, that a later merge replaced
	notePrinted     = "printed"      // {value}: a string in which Go may have printed a float, or failed to print
)

// largeDocument is the size from which input.source.large is set. JSON's escapes
// make text at most six times as long, so a smaller one cannot reach 256 KiB.
const largeDocument = 32 << 10

// builder makes a value of YAML nodes, and notes what the reading changed.
type builder struct {
	text  *Text
	path  Path
	notes map[string][]*ast.Term
	noted int // the notes so far, weighed by their paths
	size  int // of the value as JSON, roughly and without escapes
	err   *SyntaxError

	aliases []*yaml.Node // those being expanded, outermost first
}

func newBuilder(text *Text) *builder {
	return &builder{text: text, path: make(Path, 0, 16)}
}

func note(path Path, items ...[2]*ast.Term) *ast.Term {
	return ast.ObjectTerm(append(items, ast.Item(ast.InternedTerm("path"), path.Term()))...)
}

func (b *builder) note(name string, items ...[2]*ast.Term) {
	if b.noted += 16 + len(b.path); b.noted > maxNoted && b.notes[name] != nil {
		return
	}

	if b.notes == nil {
		b.notes = map[string][]*ast.Term{}
	}

	b.notes[name] = append(b.notes[name], note(b.path, items...))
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
		b.note(noteFaults, ast.InternedItem("msg", fmt.Sprintf("%.40s %v", node.Value, err)))

		return ast.InternedNullTerm
	}

	value := ast.NewTerm(resolved.value)

	switch text := resolved.value.(type) {
	case ast.String:
		if strings.Contains(string(text), "e+") || strings.Contains(string(text), "%!") {
			b.note(notePrinted, ast.Item(ast.InternedTerm("value"), value))
		}
	case ast.Number, ast.Boolean:
		if resolved.value.String() != node.Value {
			b.note(noteRespelled, ast.InternedItem("text", node.Value), ast.Item(ast.InternedTerm("value"), value),
				ast.InternedItem("rounded", resolved.roundedFrom(node.Value)))
		}
	}

	return value
}
