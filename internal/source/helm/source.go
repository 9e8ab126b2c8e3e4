// Package helm is the source of Helm charts. It renders them with Helm's own
// engine, offline and in the sandbox, and finds the values that change on the way.
package helm

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/source/templated"
)

var errNoChart = errors.New("--values and --set are for a chart that is named as a path, and none is")

// Source claims charts.
type Source struct {
	// Flags say how charts are rendered. Their values are only for those that the user names, or names a file of.
	Flags Flags
	// Deployments, if set, is filled by the sources that claim earlier.
	Deployments *Deployments
	// TimeLimit is the processor time for one render.
	TimeLimit time.Duration
}

// Claim implements source.Source.
func (s Source) Claim(_ context.Context, input source.Input, entries []source.Entry) (source.Claim, error) {
	release, err := s.Flags.release(input.Tree)
	if err != nil {
		return source.Claim{}, err
	}

	layout := &templated.Layout{
		Owned:   []string{"templates", "charts", metadataFile, valuesFile, "values.schema.json", "requirements.yaml"},
		Matches: func(dir string) bool { return files.IsRegular(input.Tree, filepath.Join(dir, metadataFile)) },
	}
	charts, unowned := layout.Claim(input, entries)

	var (
		claim source.Claim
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
	claim.Units, err = s.units(input, release, charts)

	return claim, err
}

func (s Source) units(input source.Input, release Release, charts []templated.Root) ([]source.Unit, error) {
	withValues := 0

	for _, chart := range charts {
		if chart.Reach >= templated.ByFile {
			withValues++
		}
	}

	if withValues == 0 && len(release.Values) > 0 {
		return nil, errNoChart
	}

	var units []source.Unit

	deployed := map[string]bool{}

	for _, deployment := range cmp.Or(s.Deployments, &Deployments{}).list {
		realPath, _ := input.Tree.Resolve(deployment.Chart)
		deployed[realPath] = true
		request := Request{Tree: input.Tree, Path: deployment.Chart, Release: deployment.Release, Named: true, SharesValues: true}

		units = append(units, func(ctx context.Context, target *cluster.Target) source.Batch {
			rendered := Render(ctx, request, target, s.TimeLimit)

			return templated.Batch(input, deployment.Scope, &rendered.Result, rendered.ownDocuments())
		})
	}

	for _, chart := range charts {
		if realPath, _ := input.Tree.Resolve(chart.Path); deployed[realPath] && (chart.Reach == templated.ByWalk || len(release.Values) == 0) {
			continue
		}

		request := Request{Tree: input.Tree, Path: chart.Path, Release: release, Named: chart.Reach == templated.ByName, SharesValues: withValues > 1}
		if chart.Reach == templated.ByWalk {
			request.Release = Release{Name: release.Name, Namespace: release.Namespace, APIVersions: release.APIVersions}
		}

		units = append(units, func(ctx context.Context, target *cluster.Target) source.Batch {
			rendered := Render(ctx, request, target, s.TimeLimit)

			return templated.Batch(input, request.Path, &rendered.Result, rendered.ownDocuments())
		})
	}

	return units, nil
}
