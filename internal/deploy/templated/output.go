// Package templated is what Helm charts and KUDO packages share: making documents of what they render, and tracing those back.
package templated

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Output returns what a render gave: the documents of its own files, and each output as a part that can be
// loaded again without rendering again.
func (r *Rendering) Output(input *deploy.Input, own []document.Document) deploy.Output {
	all := deploy.Output{Unchecked: r.Unchecked, IsMade: r.Failure == nil, Secrets: r.secrets}
	if r.Untraced > 0 {
		all.Unchecked = append(all.Unchecked, finding.TooLarge.At(finding.Location{File: r.Root}, "there was no time to trace some values"))
	}

	takes := func(file string) bool {
		if input.Ignores(file) {
			all.Unchecked = append(all.Unchecked, finding.Ignored.Of(file))

			return false
		}

		all.Files = append(all.Files, file)

		return true
	}

	for _, problem := range r.Problems {
		own = append(own, r.Failed(document.Failure{Of: problem.Of, Reason: problem.Reason, Path: problem.Path}, problem.Location(r.Tree)))
	}

	for _, doc := range own {
		// A failure is the whole chart's, even if it shows in an ignored file.
		if doc.Notes.Secrets = r.secretsAmong(doc.Notes.Alterations); doc.Class == document.RenderFailure || takes(doc.File) {
			all.Documents = append(all.Documents, doc)
		}
	}

	for i, output := range r.Outputs {
		if takes(output.File) {
			all.Nodes = append(all.Nodes, &deploy.Node{
				Order: i, IsDeferred: !yamlread.MayHold([]byte(output.Text), deploy.EagerKinds()),
				Render: func(context.Context, *cluster.Target) deploy.Output {
					docs := r.Documents(output)
					for j := range docs {
						docs[j].Order = i
					}

					return deploy.Output{Documents: docs}
				},
			})
		}
	}

	return all
}

// Documents reads one output.
func (r *Rendering) Documents(output valuetrace.Output) []document.Document {
	docs := document.Read(output.File, []byte(output.Text))

	for i, doc := range docs {
		doc.Stage, doc.Origin = document.Rendered, origin{rendering: r, output: output, index: i}
		doc.Notes.Literals = r.Literals

		if output.IsVerbatim {
			doc.Origin, doc.Notes.ChartCRD = document.Written{In: r.Scope}, true
		} else if doc.Class == document.Object && r.Versions != nil {
			doc = r.withVersions(doc, output, i)
		}

		// Whatever a template prints is sent to the cluster.
		if doc.IsStray() {
			doc.Class = document.Untyped
		}

		if r.MadeUpName != "" && strings.Contains(output.Text, r.MadeUpName) {
			doc = r.withReleaseName(doc)
		}

		docs[i] = r.Complete(doc.WithMoot(slices.Concat(output.Moot, inItem(output.Moot, i))...))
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

// Failed returns a document that tells the rules of a failure.
func (r *Rendering) Failed(failure document.Failure, places ...finding.Location) document.Document {
	return document.NewRemark(document.Notes{Failure: &failure}, r.Scope, r.declared(slices.Clone(places))...)
}
