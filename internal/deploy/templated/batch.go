package templated

import (
	"context"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

var untraced = finding.Reason{ID: "untraced-values", Noun: "render{s} with untraced values", Advice: "raise --max-render-time"}

// Batch returns what a render gave: the documents of its own files, and each
// output in a unit of its own, which can be loaded again without rendering again.
// Root is the file that stands for the whole.
func (r *Rendering) Batch(input deploy.Input, root string, own []document.Document) deploy.Batch {
	batch, ignored := deploy.Batch{Unchecked: r.Unchecked}, map[string]bool{}

	if r.Untraced > 0 {
		batch.Unchecked = append(batch.Unchecked, untraced.Of(root))
	}

	takes := func(file string) bool {
		if !input.Ignores(file) {
			batch.Files = append(batch.Files, file)

			return true
		}

		if !ignored[file] {
			ignored[file], batch.Unchecked = true, append(batch.Unchecked, deploy.Ignored.Of(file))
		}

		return false
	}

	for i := range own {
		own[i].Notes.Secrets = r.secretsAmong(own[i].Notes.Alterations)
	}

	// A failure is the whole chart's, even if it shows in an ignored file.
	batch.Documents = slices.DeleteFunc(own, func(doc document.Document) bool {
		return doc.Class != document.RenderFailure && !takes(doc.File)
	})

	for _, output := range r.Outputs {
		if takes(output.File) {
			unit := func(context.Context, *cluster.Target) deploy.Batch {
				return deploy.Batch{Documents: r.Documents(output)}
			}
			if !yamlread.MayHold([]byte(output.Text), cluster.LearnedKinds()) {
				unit = deploy.Defer(unit)
			}

			batch.More = append(batch.More, unit)
		}
	}

	batch.Files = slices.Compact(batch.Files)

	return batch
}

// Documents reads one output.
func (r *Rendering) Documents(output valuetrace.Output) []document.Document {
	docs := document.Read(output.File, []byte(output.Text))
	noteVersioned(docs, output)

	for i, doc := range docs {
		doc.Stage, doc.Origin = document.Rendered, origin{rendering: r, output: output, index: i}
		doc.Notes.Literals, doc.Notes.WrittenFor, doc.Notes.InstalledBy = r.Literals, r.WrittenFor, r.InstalledBy
		doc.Notes.InSteps = r.InSteps

		if output.IsVerbatim {
			doc.Origin, doc.Notes.ChartCRD = Placed{Name: r.Scope, Places: document.Written{}.Locate}, true
		}

		// Whatever a template prints is sent to the cluster.
		if doc.Class == document.Other && doc.Value != ast.NullValue && !doc.YAML.IsEmptyList {
			doc.Class = document.Untyped
		}

		docs[i] = doc.Suppress(slices.Concat(output.Suppressed, inItem(output.Suppressed, i))...)

		if r.Complete != nil {
			docs[i] = r.Complete(docs[i])
		}
	}

	return docs
}

// inItem returns the paths that lead into an item of a List, from that item on.
func inItem(paths []fieldpath.Path, index int) []fieldpath.Path {
	var inside []fieldpath.Path

	item := fieldpath.New("items").Index(index)

	for _, path := range paths {
		if len(path) > len(item) && path.HasPrefix(item) {
			inside = append(inside, path[len(item):])
		}
	}

	return inside
}

// Failed returns a document that tells the rules of a failure. Of says what failed, in their terms.
func (r *Rendering) Failed(of, reason string, path fieldpath.Path, places ...finding.Location) document.Document {
	doc := document.NewRenderFailure(places[0].File, places[0].Line, document.Notes{Failure: &document.Failure{Of: of, Reason: reason, Path: path}})
	places = r.declared(slices.Clone(places))
	doc.Origin = Placed{Name: r.Scope, Places: func(document.Document, fieldpath.Path, document.Part) []finding.Location { return places }}

	return doc
}
