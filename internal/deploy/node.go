// Package deploy walks the paths that the user names, and lets each Source claim its files.
// What a source claims, it hands out in units that workers can load independently.
package deploy

import (
	"context"
	"io"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Stdin is the path, and the file name in reports, of standard input.
const Stdin = "-"

// Ignored is the reason for a path that the configuration leaves out.
var Ignored = finding.Reason{ID: "ignored", Noun: "ignored path", Harmless: true}

// Outside is the reason for a path or a symbolic link that leaves the checkout.
var Outside = finding.Reason{ID: "outside-repository", Noun: "path{s} outside the repository"}

// Input is what the user asks to have checked.
type Input struct {
	Tree  files.Tree
	Paths []string
	Stdin io.Reader
	// Ignores reports whether the configuration leaves a path out.
	Ignores func(path string) bool
	// MaxDocumentSize also lifts the limit on a file.
	MaxDocumentSize int64
}

// Source turns one tool's files into documents.
type Source interface {
	// Claim takes its own from the entries that earlier sources have left.
	Claim(ctx context.Context, input Input, entries []Entry) (Claim, error)
}

// Claim is a source's share of the input.
type Claim struct {
	Units []Unit
	// Rest goes to the next source.
	Rest []Entry
	// Annotate, if set, sees the documents of every source, and returns each with what this one knows of it.
	Annotate func(document.Document) document.Document
}

// Unit loads a part of the input. It gives the same batch each time it is
// called, so a document need not be kept to be found again.
type Unit func(context.Context, *cluster.Target) Batch

// Batch is what a unit holds.
type Batch struct {
	// Files are those that the unit read, for the summary.
	Files []string
	// Secrets holds, by file, values that may be meant for a Secret which could not be made. No output may show them.
	Secrets map[string][]string
	// Builds counts the kustomizations that it built.
	Builds    int
	Documents []document.Document
	Unchecked []finding.Unchecked
	// More holds the parts of an input that is worth spreading over workers.
	More []Unit
	// IsDeferred promises that More holds none of cluster.LearnedKinds, so it is not loaded until it is checked.
	IsDeferred bool
}

// Defer returns a unit that stands for one which holds none of cluster.LearnedKinds.
func Defer(unit Unit) Unit { return Batch{More: []Unit{unit}, IsDeferred: true}.Unit() }

// Unit returns one that holds just this batch.
func (b Batch) Unit() Unit { return func(context.Context, *cluster.Target) Batch { return b } }

// Find returns the units under the input's paths. A named path that does not
// exist is an error; whatever else cannot be read becomes an unreadable document.
func Find(ctx context.Context, input Input, sources []Source) ([]Unit, error) {
	entries, err := walk(ctx, input)
	if err != nil {
		return nil, err
	}

	var (
		units []Unit
		all   annotators
	)

	for _, source := range sources {
		claim, err := source.Claim(ctx, input, entries)
		if err != nil {
			return nil, err
		}

		units, entries = append(units, claim.Units...), claim.Rest

		if claim.Annotate != nil {
			all = append(all, claim.Annotate)
		}
	}

	return all.wrap(units), ctx.Err()
}

type annotators []func(document.Document) document.Document

// wrap applies the annotators to the documents of the units, and of the units that those split into.
func (a annotators) wrap(units []Unit) []Unit {
	wrapped := make([]Unit, len(units))

	for i, load := range units {
		wrapped[i] = func(ctx context.Context, target *cluster.Target) Batch {
			batch := load(ctx, target)
			batch.Documents, batch.More = slices.Clone(batch.Documents), a.wrap(batch.More)

			for j := range batch.Documents {
				for _, annotate := range a {
					batch.Documents[j] = annotate(batch.Documents[j])
				}
			}

			return batch
		}
	}

	return wrapped
}
