// Package helm is the source of Helm charts. It renders them with Helm's own
// engine, offline and in the sandbox, and finds the values that change on the way.
package helm

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
)

// Source claims charts.
type Source struct {
	// Flags say how charts are rendered. Their values are only for those that the user names, or names a file of.
	Flags Flags
	// Deployments, if set, is filled by the sources that claim earlier.
	Deployments *Deployments
	// Environments are those of the configuration. They count for the charts in the input.
	Environments []config.Environment
	Sandbox      sandbox.Terms
}

// Claim implements deploy.Source.
func (s Source) Claim(_ context.Context, input deploy.Input, entries []deploy.Entry) (deploy.Claim, error) {
	release, err := s.Flags.release(input.Tree)
	if err != nil {
		return deploy.Claim{}, err
	}

	layout := &templated.Layout{
		Owned:   []string{"templates", "charts", metadataFile, valuesFile, "values.schema.json", "requirements.yaml"},
		Matches: func(dir string) bool { return files.IsRegular(input.Tree, filepath.Join(dir, metadataFile)) },
	}
	charts, unowned := layout.Claim(input, entries)

	var (
		claim deploy.Claim
		crds  = map[string]bool{}
	)

	for _, entry := range unowned {
		if entry.Named && !entry.IsDir && files.IsArchive(entry.Path) && !input.Ignores(entry.Path) {
			charts = append(charts, templated.Root{Path: entry.Path, Reach: templated.ByName})

			continue
		}

		for below, dir := entry.Real, filepath.Dir(entry.Real); !entry.IsStream && dir != below; below, dir = dir, filepath.Dir(dir) {
			if layout.IsRoot(dir) {
				entry.InChart, crds[entry.Path] = true, crds[entry.Path] || filepath.Base(below) == "crds"
			}
		}

		claim.Rest = append(claim.Rest, entry)
	}

	claim.Annotate = func(doc document.Document) document.Document {
		doc.Notes.ChartCRD = crds[doc.File]

		return doc
	}

	plan, err := s.plan(input, release, charts)
	if err != nil {
		return deploy.Claim{}, err
	}

	// A file of values is checked with its chart, and not once more as a stray file.
	claim.Rest = slices.DeleteFunc(claim.Rest, func(entry deploy.Entry) bool { return plan.readers[entry.Real] != nil })

	for _, one := range plan.renders {
		one.request.SharesValues = plan.sharesValues(one.request)

		claim.Units = append(claim.Units, func(ctx context.Context, target *cluster.Target) deploy.Batch {
			return Render(ctx, one.request, target, s.Sandbox).batch(ctx, input, one.deployment)
		})
	}

	return claim, nil
}
