package manifest

import "go.yaml.in/yaml/v4"

// ConftestInputs returns what conftest would evaluate in this document's place.
// It leaves a List whole, so the first item gives the List and the others give
// nothing; and it takes a top-level array apart.
func (d *Document) ConftestInputs() []*Document {
	var roots []*yaml.Node

	switch {
	case d.follows:
		return nil
	case d.list != nil:
		roots = []*yaml.Node{d.list}
	case d.root != nil && d.root.Kind == yaml.SequenceNode:
		roots = d.root.Content
	default:
		return []*Document{d}
	}

	inputs := make([]*Document, len(roots))
	for i, root := range roots {
		inputs[i] = Tree{text: d.text, root: root}.Document()
		inputs[i].File, inputs[i].Rendered = d.File, d.Rendered
	}

	return inputs
}
