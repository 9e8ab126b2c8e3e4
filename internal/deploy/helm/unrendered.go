package helm

import (
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// Unrendered returns the files of values of a chart that is not in the input, for the rules that need no template.
func (r Renderer) Unrendered(scope string, layers []Layer) (output deploy.Output) {
	for _, layer := range layers {
		r.Sharing.add(Request{Tree: r.Input.Tree}, layer, nil)

		data, err := files.ReadRegular(r.Input.Tree, layer.File())
		if layer.File() == "" || err != nil || r.Input.Ignores(layer.File()) {
			continue
		}

		output.Files = append(output.Files, layer.File())

		for _, doc := range document.Read(layer.File(), data) {
			if doc.Origin, doc.Notes.Unrendered = (document.Written{In: scope}), true; doc.Class != document.Unreadable {
				doc = doc.As(document.HelmValues)
			}

			output.Documents = append(output.Documents, doc)
		}
	}

	return output
}
