package install

import (
	"cmp"
	"encoding/json"
	"path"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const chartName = "agones"

// IsAgones takes a chart's name, or the address of an OCI chart.
func IsAgones(chart string) bool { return path.Base(chart) == chartName }

// Release is one of Agones' chart, as the input declares it.
type Release struct {
	At finding.Location
	// Version is an exact one or a range. "" stands for the latest.
	Version string
	// Values are the layers on top of the chart's own, as JSON. IsComplete is false if there are others that the input does not hold.
	Values     []json.RawMessage
	IsComplete bool
}

// OfChart returns the releases that a chart's dependencies declare, given its Chart.yaml and its files of values.
func OfChart(docs []document.Document) (all []Release) {
	for _, chart := range docs {
		for _, dependency := range terms.Items(ast.NewTerm(chart.Value), "dependencies") {
			if chart.Class != document.HelmChart || terms.Text(dependency, "name") != chartName {
				continue
			}

			// A dependency that is switched off still tells which Agones the chart is written for.
			found := Release{At: chart.Start(), Version: terms.Text(dependency, "version"), IsComplete: true}

			for _, other := range docs {
				if own := terms.At(ast.NewTerm(other.Value), cmp.Or(terms.Text(dependency, "alias"), chartName)); own != nil && other.Class == document.HelmValues {
					found.Values = append(found.Values, terms.JSON(own.Value))
				}
			}

			all = append(all, found)
		}
	}

	return all
}
