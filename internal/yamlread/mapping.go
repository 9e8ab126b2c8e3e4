package yamlread

import (
	"cmp"
	"errors"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

func (b *builder) mapping(node *yaml.Node) *ast.Term {
	object := draft{first: ast.NewObjectWithCapacity(len(node.Content) / 2)}
	written := keyLines{mapping: node}

	for i := 0; i < len(node.Content); i += 2 {
		keyNode, valueNode := node.Content[i], node.Content[i+1]
		if isMergeKey(keyNode) {
			b.merge(&object, valueNode, func(key string) int { return written.before(i, key) })

			continue
		}

		name, key, err := keyOf(keyNode)
		if err != nil {
			addNote(b, &b.notes.Faults, func(path fieldpath.Path) Fault {
				return Fault{Path: path, Reason: err.Error(), IsCollectionKey: errors.Is(err, errCollectionKey)}
			})

			// An unquoted {{name}} becomes null, like a scalar that cannot be read, so that it gets no second finding for being a map.
			if len(node.Content) == 2 && len(b.path) > 0 {
				return ast.InternedNullTerm
			}

			continue
		}

		b.size += len(name) + len(`"":`)
		b.path = append(b.path, key)
		b.noteReplaced(name)

		if text := target(keyNode).Value; text != name {
			addNote(b, &b.notes.RetypedKeys, func(path fieldpath.Path) RetypedKey { return RetypedKey{Path: path, Text: text} })
		}

		value := b.value(valueNode)
		if earlier := object.set(key, value); earlier != nil {
			b.noteDuplicate(written.before(i, name), earlier.Equal(value))
		}

		b.path = b.path[:len(b.path)-1]
	}

	return object.term()
}

// noteDuplicate takes the line of the key's first use, or 0 if it only came from a merge.
func (b *builder) noteDuplicate(line int, same bool) {
	if line > 0 {
		addNote(b, &b.notes.Duplicates, func(path fieldpath.Path) Duplicate {
			return Duplicate{Path: path, Line: b.text.line + line, Same: same}
		})
	}
}

func (b *builder) noteMergedOver(line int) {
	if line > 0 {
		addNote(b, &b.notes.MergedOver, func(path fieldpath.Path) MergedKey { return MergedKey{Path: path, Line: b.text.line + line} })
	}
}

// merge applies a merge key as kubectl does: unlike the YAML specification, it
// overwrites the keys that were written before it.
func (b *builder) merge(into *draft, node *yaml.Node, writtenAt func(key string) int) {
	for _, source := range mergeSources(node) {
		merged, ok := b.value(source).Value.(ast.Object)
		if !ok {
			b.fail(source, "a merge key (<<) takes a map, or a list of maps")

			return
		}

		merged.Foreach(func(key, value *ast.Term) {
			if earlier := into.set(key, value); earlier != nil && !earlier.Equal(value) {
				name, _ := key.Value.(ast.String)
				b.path = append(b.path, key)
				b.noteMergedOver(writtenAt(string(name)))
				b.path = b.path[:len(b.path)-1]
			}
		})
	}
}

// mergeSources returns the maps of a merge key, weakest first.
func mergeSources(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}

	sources := slices.Clone(node.Content)
	slices.Reverse(sources)

	return sources
}

// keyLines finds where a mapping's own keys were first written. It is filled lazily, since only duplicates and merges need it.
type keyLines struct {
	mapping *yaml.Node
	read    int
	lines   map[string]int
}

// before returns the line of key among the first count nodes of the mapping, or 0.
func (k *keyLines) before(count int, key string) int {
	if k.lines == nil {
		k.lines = map[string]int{}
	}

	for ; k.read < count; k.read += 2 {
		node := k.mapping.Content[k.read]
		if name, err := resolveKey(node); err == nil && k.lines[name] == 0 {
			k.lines[name] = node.Line
		}
	}

	return k.lines[key]
}

// draft is an object being read. ast.Object takes time in proportion to its
// size to replace a value, so replacements are set aside until the end.
type draft struct {
	first    ast.Object
	replaced map[ast.Value]*ast.Term
}

// set returns the value that the key had, if any.
func (d *draft) set(key, value *ast.Term) *ast.Term {
	earlier := d.first.Get(key)
	if earlier == nil {
		d.first.Insert(key, value)

		return nil
	}

	if d.replaced == nil {
		d.replaced = map[ast.Value]*ast.Term{}
	}

	earlier = cmp.Or(d.replaced[key.Value], earlier)
	d.replaced[key.Value] = value

	return earlier
}

func (d *draft) term() *ast.Term {
	if d.replaced == nil {
		return ast.NewTerm(d.first)
	}

	final := ast.NewObjectWithCapacity(d.first.Len())
	d.first.Foreach(func(key, value *ast.Term) { final.Insert(key, cmp.Or(d.replaced[key.Value], value)) })

	return ast.NewTerm(final)
}
