package yamlread

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
)

// Spelling is a number or a boolean with the text that its author wrote.
type Spelling struct {
	Path  fieldpath.Path
	Value ast.Value
	Text  string
}

// Spellings lists the document's numbers and booleans, once for each path that leads to them.
func (d *Document) Spellings() []Spelling {
	if d.root == nil {
		return nil
	}

	return d.appendSpellings(nil, nil, d.Value, d.root)
}

func (d *Document) appendSpellings(found []Spelling, path fieldpath.Path, value ast.Value, node *yaml.Node) []Spelling {
	node = target(node)

	switch value := value.(type) {
	case ast.Number, ast.Boolean:
		found = append(found, Spelling{Path: slices.Clone(path), Value: value, Text: node.Value})
	case *ast.Array:
		for i, item := range node.Content {
			found = d.appendSpellings(found, append(path, ast.InternedTerm(i)), value.Elem(i).Value, item)
		}
	case ast.Object:
		value.Foreach(func(key, child *ast.Term) {
			name, _ := key.Value.(ast.String)
			if written := d.index(node)[string(name)].value; written != nil {
				found = d.appendSpellings(found, append(path, key), child.Value, written)
			}
		})
	}

	return found
}

// Scalars visits each scalar as it is written, with the keys that lead to it. It includes those that a later key replaces.
func (d *Document) Scalars(visit func(keys []string, text string)) {
	var descend func(keys []string, node *yaml.Node)

	descend = func(keys []string, node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			visit(keys, node.Value)
		}

		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				descend(append(keys, ""), child)
			} else if i%2 == 1 {
				descend(append(keys, node.Content[i-1].Value), child)
			}
		}
	}

	if d.root != nil {
		descend(nil, d.root)
	}
}
