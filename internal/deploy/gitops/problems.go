package gitops

import (
	"fmt"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

var (
	remoteSource = finding.Reason{ID: "remote-source", Noun: "source{s} outside the repository"}
	remoteChart  = finding.Reason{ID: "remote-chart", Noun: "remote chart"}
	unknownValue = finding.Reason{ID: "unknown-values", Noun: "deployment{s} with values that only the cluster has"}
	unsupported  = finding.Reason{ID: "gitops-unsupported", Noun: "Flux or Argo CD step{s} that cannot run offline"}
	tooMany      = finding.Reason{ID: "too-many-deployments", Noun: "deployment{s} beyond the limit"}
)

// What the rules read as input.source.failure.of.
const (
	fluxBuild = "flux build"
	fluxPath  = "flux path"
	argoBuild = "argo build"
	argoPath  = "argo path"
)

// leaveOut counts something that a declaration asks for as unchecked.
func (r *run) leaveOut(reason finding.Reason, at field, format string, args ...any) {
	if r.isAsked(at.doc) {
		r.units = append(r.units, deploy.Batch{Unchecked: []finding.Unchecked{r.unchecked(reason, at, format, args...)}}.Unit())
	}
}

func (r *run) unchecked(reason finding.Reason, at field, format string, args ...any) finding.Unchecked {
	return finding.Unchecked{Reason: reason, At: r.near(at), Message: at.doc.Title() + ": " + fmt.Sprintf(format, args...)}
}

// near locates a field without replaying a build: in the one file that has an object of this kind and name. Of several,
// such as a base and its patch, it takes the one that holds the field's value, and else the object's definition.
func (r *run) near(at field) finding.Location {
	if _, isWritten := at.doc.Origin.(shared); isWritten {
		return at.places()[0]
	}

	written := slices.Clone(r.byName[[2]string{at.doc.Text("kind"), at.doc.Text("metadata", "name")}])
	if len(written) > 1 && at.exists() {
		written = slices.DeleteFunc(written, func(doc document.Document) bool { return !at.term.Equal(fieldOf(doc).below(at.path).term) })
	}

	var place finding.Location

	if len(written) != 1 {
		place = fieldOf(at.doc).places()[0]
		written = slices.DeleteFunc(written, func(doc document.Document) bool { return doc.File != place.File })
	}

	if len(written) == 1 {
		place = fieldOf(written[0]).below(at.path).places()[0]
	}

	place.Note, place.Incidental = "", place.Incidental && !r.isAsked(at.doc)

	return place
}

// fail tells the rules that a field keeps a declaration from being deployed.
func (r *run) fail(of string, at field, format string, args ...any) {
	r.units = append(r.units, deploy.Batch{Documents: []document.Document{failure(of, at, fmt.Sprintf(format, args...))}}.Unit())
}

func failure(of string, at field, reason string) document.Document {
	return noteOn(at, document.Notes{Failure: &document.Failure{Of: of, Reason: reason}, GitOps: document.GitOpsNotes{FailedAt: at.path}})
}

// noteOn returns a document without a value, whose findings are located in the document of a field.
func noteOn(at field, notes document.Notes) document.Document {
	place := at.places()[0]

	doc := document.NewRenderFailure(place.File, place.Line, notes)
	doc.Origin = pointing{at: at, scope: at.doc.Origin.Scope()}

	return doc
}
