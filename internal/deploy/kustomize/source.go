package kustomize

import (
	"context"
	"maps"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// Claim implements deploy.Source. It claims no file: the plain source reads
// them, and Annotate says which ones are checked through a build.
func (b *Builder) Claim(ctx context.Context, input deploy.Input, entries []deploy.Entry) (deploy.Claim, error) {
	b.Open(ctx, input, entries)

	var units []deploy.Unit

	// Some were made only to learn how the input is deployed.
	builds := slices.DeleteFunc(slices.Clone(b.builds), func(build *Build) bool { return !build.isWholeAsked && !b.concernsInput(build.top) })

	for _, build := range b.topLevel(ctx) {
		builds = append(builds, build)
		units = append(units, func(context.Context, *cluster.Target) deploy.Batch { return build.Batch() })
	}

	uses := b.newUses(builds)
	rest, realPaths := slices.Clone(entries), map[string]string{}

	// A file that a named kustomization takes in is a part of it, wherever it is.
	for _, file := range slices.Sorted(maps.Keys(uses.wanted)) {
		if _, isWalked := b.names.walked[file]; !isWalked && files.IsRegular(input.Tree, file) {
			rest = append(rest, deploy.Entry{Path: b.names.of(file), Real: file})
		}
	}

	// A loose file that is named or piped is about to be applied as it is.
	isApplied := map[string]bool{}

	var left deploy.Batch

	for i, entry := range rest {
		if entry.Named && uses.roles[entry.Real] == unlisted {
			isApplied[entry.Path] = true
		}

		if entry.IsFixture && !entry.IsDir && isKustomizationName(entry.Path) && uses.builds[entry.Real] == nil && !input.Ignores(entry.Path) {
			left.Unchecked = append(left.Unchecked, inFixtures.Of(entry.Path))
		}

		isListed := uses.roles[entry.Real] != unlisted || isKustomizationName(entry.Path) && !entry.IsFixture
		rest[i].Listed = entry.Listed || isListed && (!b.isScaffold(entry.Real) || uses.needed[entry.Real])
		realPaths[entry.Path] = entry.Real
	}

	return deploy.Claim{Units: append(units, uses.untested, left.Unit()), Rest: rest, Annotate: func(doc document.Document) document.Document {
		if doc.Stage != document.Authored || !isApplied[doc.File] {
			doc = b.conventions.withSupplied(doc)
		}

		if _, isWritten := doc.Origin.(document.Written); !isWritten || doc.Stage != document.Authored {
			return doc
		}

		return uses.annotate(doc, realPaths[doc.File])
	}}, ctx.Err()
}
