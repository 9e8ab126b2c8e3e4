package input

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/internal/chart"
	"github.com/fleetvet/fleetvet/internal/kudo"
	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/render"
)

// templated says what kind of folder of templates a folder is.
type templated int

const (
	plainFolder templated = iota
	chartFolder
	packageFolder
)

// ownEntries are the entries of such a folder that are checked by rendering it.
var ownEntries = map[templated][]string{
	chartFolder:   {"templates", "charts", chart.MetadataFile, chart.ValuesFile, "values.schema.json", "requirements.yaml"},
	packageFolder: {"templates", kudo.OperatorFile, kudo.ParamsFile},
}

// reach says how the user came to a chart.
type reach int

const (
	// byWalk renders it with its defaults.
	byWalk reach = iota
	// byFile, as a pre-commit hook names them, also gives it the user's values.
	byFile
	// byName also requires that it renders.
	byName
)

var errNoChart = errors.New("--values and --set are for a chart that is named as a path, and none is")

func (w *walker) kindOf(folder string) templated {
	kind, known := w.kinds[folder]
	if known {
		return kind
	}

	if info, err := os.Stat(filepath.Join(folder, chart.MetadataFile)); err == nil && info.Mode().IsRegular() {
		kind = chartFolder
	} else if kudo.IsPackage(folder) {
		kind = packageFolder
	}

	w.kinds[folder] = kind

	return kind
}

// owner returns the outermost chart or package that a path is a part of, in the path's own terms.
func (w *walker) owner(path string) (string, bool) {
	absolute, err := filepath.Abs(path)
	owner, found := "", false

	for err == nil && absolute != filepath.Dir(absolute) {
		name := filepath.Base(absolute)
		path, absolute = filepath.Join(path, ".."), filepath.Dir(absolute)

		mayOwn := slices.Contains(ownEntries[chartFolder], name) || slices.Contains(ownEntries[packageFolder], name)
		if mayOwn && slices.Contains(ownEntries[w.kindOf(absolute)], name) {
			owner, found = path, true
		}
	}

	return owner, found
}

// isInChart reports whether a chart lies at or above the folder.
func (w *walker) isInChart(realFolder string) bool {
	for ; realFolder != filepath.Dir(realFolder); realFolder = filepath.Dir(realFolder) {
		if w.kindOf(realFolder) == chartFolder {
			return true
		}
	}

	return false
}

// isChartCRD reports whether the file lies below a chart's crds/.
func (w *walker) isChartCRD(realPath string) bool {
	for dir := filepath.Dir(realPath); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "crds" && w.kindOf(filepath.Dir(dir)) == chartFolder {
			return true
		}
	}

	return false
}

// rendering is a chart or a package that was met. It is settled once all paths are walked.
type rendering struct {
	path  string
	kind  templated
	reach reach
}

func (w *walker) meet(path, realPath string, kind templated, how reach) {
	if w.renderings[realPath] == nil {
		w.renderings[realPath] = &rendering{path: path, kind: kind}
	}

	w.renderings[realPath].reach = max(w.renderings[realPath].reach, how)
}

func (w *walker) addRenderings(ctx context.Context) error {
	release, takers := w.options.Release, 0

	for _, met := range w.renderings {
		if met.kind == chartFolder && met.reach >= byFile {
			takers++
		}
	}

	if takers == 0 && len(release.Values)+len(release.Set) > 0 {
		return errNoChart
	}

	limit := cmp.Or(w.options.MaxRenderTime, render.DefaultTimeLimit)

	for _, realPath := range slices.Sorted(maps.Keys(w.renderings)) {
		met := w.renderings[realPath]
		if met.kind == packageFolder {
			w.add(w.packageUnit(ctx, met.path, limit))

			continue
		}

		request := chart.Request{Path: met.path, Release: release, Named: met.reach == byName, SharesValues: takers > 1}
		if met.reach == byWalk {
			request.Release.Values, request.Release.Set = nil, nil
		}

		w.add(w.chartUnit(ctx, request, limit))
	}

	return nil
}

func (w *walker) chartUnit(ctx context.Context, request chart.Request, limit time.Duration) Unit {
	return func() Batch {
		rendered := chart.Render(ctx, request, limit)

		return w.renderedBatch(request.Path, &rendered.Result, rendered.OwnDocuments())
	}
}

func (w *walker) packageUnit(ctx context.Context, folder string, limit time.Duration) Unit {
	return func() Batch {
		rendered := kudo.Render(ctx, folder, limit)

		return w.renderedBatch(folder, &rendered.Result, rendered.OwnDocuments())
	}
}

// renderedBatch puts each output in a unit of its own, which can be loaded again without rendering again.
func (w *walker) renderedBatch(origin string, result *render.Result, own []*manifest.Document) Batch {
	batch, ignored := Batch{Skipped: map[string]int{}}, map[string]bool{}
	maps.Copy(batch.Skipped, result.Skipped)

	takes := func(file string) bool {
		if w.options.Ignores(file) {
			ignored[file] = true
			batch.Skipped[SkippedIgnored] = len(ignored)

			return false
		}

		batch.Files = append(batch.Files, file)

		return true
	}

	// A failure is the whole chart's, wherever it shows.
	batch.Documents = slices.DeleteFunc(own, func(doc *manifest.Document) bool {
		return doc.Role != render.RoleFailure && !takes(doc.File)
	})

	for _, output := range result.Outputs {
		if takes(output.File) {
			batch.More = append(batch.More, func() Batch {
				docs := result.Documents(output, origin)
				for _, doc := range docs {
					assignRole(doc)
					explain(doc, octalModes(doc))
				}

				return Batch{Documents: docs}
			})
		}
	}

	batch.Files = slices.Compact(batch.Files)

	return batch
}
