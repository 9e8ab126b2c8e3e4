package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// maxLinked limits the dependencies by path of one release, and so ends a cycle.
const maxLinked = 200

// link does what "helm dependency build" does for the chart in a directory: with its file:// dependencies, and those that are fetched.
// What charts/ holds wins, unless git ignores it: no clone has that copy, and it may be stale.
func (r *renderer) link(chart *chartv2.Chart, dir string, loaded *chartFiles) error {
	for _, wanted := range chart.Metadata.Dependencies {
		path, isLocal := strings.CutPrefix(wanted.Repository, "file://")

		switch path = filepath.FromSlash(path); {
		case !files.IsDir(r.Tree, dir):
			continue
		case !isLocal:
			if path = r.Fetched[sourceOf(chart, wanted).String()]; path == "" {
				continue
			}
		case !filepath.IsAbs(path):
			path = filepath.Join(dir, path)
		}

		others := slices.DeleteFunc(slices.Clone(chart.Dependencies()), func(sub *chartv2.Chart) bool {
			copied, _ := r.Tree.Resolve(filepath.Join(dir, placeIn(chart, sub)))

			return sub.Name() == wanted.Name && r.linked[sub] == "" && copied != "" && r.Tree.IsGitIgnored(copied)
		})
		if _, err := r.Tree.Resolve(path); err != nil || !IsChart(r.Tree, path) || slices.ContainsFunc(others, func(sub *chartv2.Chart) bool {
			return sub.Name() == wanted.Name && (r.linked[sub] == "" || r.linked[sub] == path)
		}) {
			continue
		}

		loaded.root, loaded.buffered = path, nil

		sub, err := loaded.load()

		switch {
		case err != nil:
			return fmt.Errorf("the dependency %s: %w", wanted.Repository, err)
		case isLocal && !chartutil.IsCompatibleRange(wanted.Version, sub.Metadata.Version):
			return fmt.Errorf("the dependency %s has version %s, which does not match %q", wanted.Repository, sub.Metadata.Version, wanted.Version)
		case len(r.linked) >= maxLinked:
			return errors.New("its file:// dependencies form a cycle, or are more than fleetvet's limit")
		}

		r.linked[sub] = path
		chart.SetDependencies(append(others, sub)...)

		// The tools build only the top chart's dependencies. A person builds each chart in turn.
		if isLocal && !r.Release.FetchesDependencies {
			if err := r.link(sub, path, loaded); err != nil {
				return err
			}
		}
	}

	return nil
}

// Dependency is one that a chart's charts/ lacks.
type Dependency struct {
	Name string
	// Source has no URL if the repository is not one that can be fetched.
	Source remote.Source
	// File and Path say where it is listed.
	File string
	Path fieldpath.Path
}

// sourceOf takes the version in the chart's lock, as "helm dependency build" does.
func sourceOf(chart *chartv2.Chart, wanted *chartv2.Dependency) remote.Source {
	version := wanted.Version

	for _, locked := range cmp.Or(chart.Lock, &chartv2.Lock{}).Dependencies {
		if locked != nil && locked.Name == wanted.Name && locked.Repository == wanted.Repository && chartutil.IsCompatibleRange(wanted.Version, locked.Version) {
			version = locked.Version
		}
	}

	if scheme, _, _ := strings.Cut(wanted.Repository, "://"); !slices.Contains([]string{"https", "http", "oci"}, scheme) {
		return remote.Source{}
	}

	return remote.Chart(wanted.Repository, wanted.Name, version)
}

// missingDependencies returns those that charts/ lacks, in a chart and in the ones that link has added to it.
func (r *renderer) missingDependencies(chart *chartv2.Chart) (missing []Dependency) {
	for i, wanted := range chart.Metadata.Dependencies {
		if j := slices.IndexFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == wanted.Name }); j < 0 {
			missing = append(missing, Dependency{Name: wanted.Name, Source: sourceOf(chart, wanted), File: r.dependenciesFile(chart), Path: fieldpath.New("dependencies").Index(i)})
		} else if sub := chart.Dependencies()[j]; r.linked[sub] != "" && !r.Release.FetchesDependencies {
			missing = append(missing, r.missingDependencies(sub)...)
		}
	}

	return missing
}

func (r *renderer) dependenciesFile(chart *chartv2.Chart) string {
	if rawFile(chart, "requirements.yaml") != nil {
		return r.tree.path(chart, "requirements.yaml")
	}

	return r.tree.path(chart, metadataFile)
}

// unvendored is the error of a chart that lacks dependencies.
type unvendored []Dependency

func (u unvendored) Error() string {
	var names []string
	for _, one := range u {
		names = append(names, one.Name)
	}

	return "charts/ lacks " + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ") + "; use --fetch, or run helm dependency build"
}

// renderFetching renders a chart, and again with the dependencies that it lacks if all of them can be fetched. If not, it says why.
func (r Renderer) renderFetching(ctx context.Context, target *cluster.Target, request Request, scope string) (*Chart, []deploy.Miss) {
	c := Render(ctx, request, target, r.Sandbox)
	if request.Fetched = map[string]string{}; c.Missing == nil || slices.ContainsFunc(c.Missing, func(one Dependency) bool { return one.Source.URL == "" }) {
		return c, nil
	}

	var (
		downloads sync.WaitGroup
		misses    []deploy.Miss
	)

	for _, one := range c.Missing {
		downloads.Go(func() { _, _ = r.Input.Fetcher.Peek(one.Source) })
	}

	downloads.Wait()

	for _, one := range c.Missing {
		at := func() finding.Location {
			return (&valuetrace.Failure{File: one.File, Path: one.Path}).Location(r.Input.Tree)
		}

		if copied, miss := r.Input.Fetcher.Get(deploy.Mention{Source: one.Source, Scope: scope, At: at}, finding.MissingDependencies); miss != nil {
			misses = append(misses, *miss)
		} else {
			request.Fetched[one.Source.String()] = r.Input.Name(copied)
		}
	}

	if misses != nil {
		return c, misses
	}

	return Render(ctx, request, target, r.Sandbox), nil
}
