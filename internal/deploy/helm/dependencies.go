package helm

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/fleetvet/fleetvet/internal/files"
)

// maxLinked limits the dependencies by path of one release, and so ends a cycle.
const maxLinked = 200

// link does what "helm dependency build" does for the file:// dependencies of the chart in a directory.
// What charts/ holds wins, unless git ignores it: no clone has that copy, and it may be stale.
func (r *renderer) link(chart *chartv2.Chart, dir string, loaded *chartFiles) error {
	for _, wanted := range chart.Metadata.Dependencies {
		path, isLocal := strings.CutPrefix(wanted.Repository, "file://")
		if !isLocal || !files.IsDir(r.Tree, dir) {
			continue
		}

		if path = filepath.FromSlash(path); !filepath.IsAbs(path) {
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
		case !chartutil.IsCompatibleRange(wanted.Version, sub.Metadata.Version):
			return fmt.Errorf("the dependency %s has version %s, which does not match %q", wanted.Repository, sub.Metadata.Version, wanted.Version)
		case len(r.linked) >= maxLinked:
			return errors.New("its file:// dependencies form a cycle, or are more than fleetvet's limit")
		}

		r.linked[sub] = path
		chart.SetDependencies(append(others, sub)...)

		// The tools build only the top chart's dependencies. A person builds each chart in turn.
		if !r.Release.FetchesDependencies {
			if err := r.link(sub, path, loaded); err != nil {
				return err
			}
		}
	}

	return nil
}

// missingDependencies names those that charts/ lacks, in a chart and in the ones that link has added to it.
func (r *renderer) missingDependencies(chart *chartv2.Chart) (missing []string) {
	for _, wanted := range chart.Metadata.Dependencies {
		if i := slices.IndexFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == wanted.Name }); i < 0 {
			missing = append(missing, wanted.Name)
		} else if sub := chart.Dependencies()[i]; r.linked[sub] != "" && !r.Release.FetchesDependencies {
			missing = append(missing, r.missingDependencies(sub)...)
		}
	}

	return slices.Compact(slices.Sorted(slices.Values(missing)))
}
