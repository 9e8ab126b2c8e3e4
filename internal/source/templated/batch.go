package templated

import (
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Batch returns what a render gave: the documents of its own files, and each
// output in a unit of its own, which can be loaded again without rendering again.
func Batch(input source.Input, root string, result *valuetrace.Result, own []document.Document) source.Batch {
	batch, ignored := source.Batch{Unchecked: result.Unchecked}, map[string]bool{}

	takes := func(file string) bool {
		if !input.Ignores(file) {
			batch.Files = append(batch.Files, file)

			return true
		}

		if !ignored[file] {
			ignored[file], batch.Unchecked = true, append(batch.Unchecked, source.Ignored.Of(file))
		}

		return false
	}

	// A failure is the whole chart's, even if it shows in an ignored file.
	batch.Documents = slices.DeleteFunc(own, func(doc document.Document) bool {
		return doc.Class != document.RenderFailure && !takes(doc.File)
	})

	for _, output := range result.Outputs {
		if takes(output.File) {
			unit := func(context.Context, *cluster.Target) source.Batch {
				return source.Batch{Documents: Documents(root, result, output)}
			}
			if !yamlread.MayHold([]byte(output.Text), cluster.LearnedKinds()) {
				unit = source.Defer(unit)
			}

			batch.More = append(batch.More, unit)
		}
	}

	batch.Files = slices.Compact(batch.Files)

	return batch
}

// Documents reads one output of the chart or package at root.
func Documents(root string, result *valuetrace.Result, output valuetrace.Output) []document.Document {
	docs := document.Read(output.File, []byte(output.Text))

	for i, doc := range docs {
		doc.Stage, doc.Origin = document.Rendered, origin{root: root}
		doc.Notes.Literals, doc.Notes.WrittenFor, doc.Notes.InSteps = result.Literals, result.WrittenFor, result.InSteps
		docs[i] = doc.Suppress(slices.Concat(output.Suppressed, inItem(output.Suppressed, i))...)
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

// origin is that of a template's output, whose lines are not the template's.
type origin struct{ root string }

func (origin) Locate(doc document.Document, _ fieldpath.Path, _ document.Part) []finding.Location {
	return []finding.Location{{File: doc.File}}
}

func (o origin) Scope() string { return o.root }
