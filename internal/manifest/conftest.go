package manifest

import "go.yaml.in/yaml/v4"

// ConftestInputs returns what conftest would evaluate in this document's place.
// It leaves a List whole, so the first item gives the List and the others give
// nothing; and it takes apart an array that is all of its file.
func (d *Document) ConftestInputs() []*Document {
	var trees []Tree

	switch {
	case d.follows:
		return nil
	case d.list != nil:
		trees = []Tree{d.list.whole()}
	case d.root != nil && d.root.Kind == yaml.SequenceNode && d.text.isOnly:
		for _, item := range d.root.Content {
			trees = append(trees, Tree{text: d.text, root: item})
		}
	default:
		return []*Document{d}
	}

	inputs := make([]*Document, len(trees))
	for i, tree := range trees {
		inputs[i] = tree.Document()
		inputs[i].File, inputs[i].Rendered = d.File, d.Rendered
	}

	return inputs
}
