package install

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Pins returns a document for the rules about each tag that a release's values give to Agones' images.
func Pins(releases []Release) (remarks []document.Document) {
	for _, one := range releases {
		tags := map[string]string{}

		for _, layer := range one.Values {
			var values ast.Term
			if values.Value, _ = ast.InterfaceToValue(layer); values.Value == nil {
				continue
			}

			for _, path := range fieldpath.Where(values.Value, func(key, _ *ast.Term) bool { return terms.Text(key) == "tag" }) {
				if path.HasPrefix(fieldpath.New("agones", "image")) {
					tags[path.String()] = terms.Text(path.In(values.Value))
				}
			}
		}

		for _, key := range slices.Sorted(maps.Keys(tags)) {
			pin := &document.Pin{Chart: one.Version, Key: key, Tag: tags[key]}
			remarks = append(remarks, document.NewRemark(document.Notes{Pin: pin}, "", one.At))
		}
	}

	return remarks
}
