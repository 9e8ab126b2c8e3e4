package document

import (
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// FailureKind says what could not be made. Each has its rule, which reads it as input.source.failure.of.
type FailureKind string

// The kinds of failure.
const (
	FailedKustomization FailureKind = "kustomization"
	FailedChart         FailureKind = "chart"
	// FailedDefaults is that of a chart which nothing deploys, and which other values might mend.
	FailedDefaults   FailureKind = "defaults"
	FailedLookup     FailureKind = "lookup"
	FailedInstall    FailureKind = "install"
	FailedDependency FailureKind = "dependency"
	FailedCondition  FailureKind = "condition"
	FailedPackage    FailureKind = "package"
	FailedTemplate   FailureKind = "template"
	FailedFluxBuild  FailureKind = "flux build"
	FailedFluxPath   FailureKind = "flux path"
	FailedArgoBuild  FailureKind = "argo build"
	FailedArgoPath   FailureKind = "argo path"
	// FailedArgoDefaults is that of a build under a stock argocd-cm, where the real one is not in the input.
	FailedArgoDefaults FailureKind = "argo defaults"
)

// Failure says why a build or a release gave no objects, or why its tool would refuse them.
type Failure struct {
	Of     FailureKind `json:"of"`
	Reason string      `json:"reason"`
	// Path is the field to blame, in the document that holds it.
	Path fieldpath.Path `json:"path"`
}

// NewRemark returns a document without a value, which only carries notes to the rules. Its findings get these places.
func NewRemark(notes Notes, scope string, places ...finding.Location) Document {
	doc := New(places[0].File, yamlread.Blank(places[0].Line))
	doc.Class, doc.Notes, doc.Origin = RenderFailure, notes, Fixed{In: scope, Places: places}

	return doc
}

// Regressed returns a failure as a certain one. What built in the base cannot lack the values that it needs.
func (d Document) Regressed() Document {
	failure := *d.Notes.Failure
	if failure.Of == FailedDefaults {
		failure.Of = FailedChart
	}

	d.Notes.Failure, d.Gaps = &failure, nil

	return d
}
