package chart

import (
	"bytes"
	"cmp"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	helm "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fleetvet/fleetvet/internal/render"
)

// tree is a chart with its subcharts, and where their files are. A file inside
// an archive is named as if the archive were the chart's folder.
type tree struct {
	root *helm.Chart
	// sources are the charts' own files of values.
	sources []*render.Source
	// folders is keyed by a chart's first file, which its copies and aliases share.
	folders map[*common.File]string
}

func newTree(root *helm.Chart, folder string) *tree {
	t := &tree{root: root, folders: map[*common.File]string{}}
	t.add(root, folder)

	return t
}

func (t *tree) add(chart *helm.Chart, folder string) {
	t.folders[chart.Raw[0]] = folder

	if data := rawFile(chart, ValuesFile); data != nil {
		t.sources = append(t.sources, &render.Source{File: t.path(chart, ValuesFile), Data: data, Values: chart.Values})
	}

	// The loader gives subcharts in no fixed order.
	slices.SortFunc(chart.Dependencies(), func(a, b *helm.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})

	for _, sub := range chart.Dependencies() {
		t.add(sub, filepath.Join(folder, filepath.FromSlash(placeIn(chart, sub))))
	}
}

func (t *tree) path(chart *helm.Chart, name string) string {
	return filepath.Join(t.folders[chart.Raw[0]], filepath.FromSlash(name))
}

func rawFile(chart *helm.Chart, name string) []byte {
	for _, file := range chart.Raw {
		if file.Name == name {
			return file.Data
		}
	}

	return nil
}

// placeIn finds the folder or archive that a subchart came from, which the loader does not keep.
func placeIn(parent, sub *helm.Chart) string {
	metadata := rawFile(sub, MetadataFile)
	place := path.Join("charts", sub.Name()+"-"+sub.Metadata.Version+".tgz")

	for _, file := range parent.Raw {
		if isMetadata, _ := path.Match("charts/*/"+MetadataFile, file.Name); isMetadata && bytes.Equal(file.Data, metadata) {
			return path.Dir(file.Name)
		}

		if file.Name == "charts/"+sub.Name()+".tgz" {
			place = file.Name
		}
	}

	return place
}

// hiddenCRDs returns the files in crds/ of subcharts and archives.
func (t *tree) hiddenCRDs(enabled *helm.Chart) []render.Output {
	var crds []render.Output

	for chart := range family(enabled) {
		if chart == enabled && !IsArchive(t.folders[chart.Raw[0]]) {
			continue
		}

		for _, file := range chart.Files {
			if strings.HasPrefix(file.Name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(file.Name)) {
				crds = append(crds, render.Output{File: t.path(chart, file.Name), Text: string(file.Data)})
			}
		}
	}

	return crds
}

// IsArchive reports whether the name is that of a packaged chart.
func IsArchive(name string) bool {
	return strings.HasSuffix(name, ".tgz") || strings.HasSuffix(name, ".tar.gz")
}

// family yields a chart and all the charts below it.
func family(root *helm.Chart) iter.Seq[*helm.Chart] {
	charts := []*helm.Chart{root}
	for i := 0; i < len(charts); i++ {
		charts = append(charts, charts[i].Dependencies()...)
	}

	return slices.Values(charts)
}

// clone copies the parts of a chart that Helm changes when it resolves dependencies.
func clone(chart *helm.Chart) *helm.Chart {
	copied, metadata := *chart, *chart.Metadata
	copied.Metadata, copied.Values = &metadata, render.Clone(chart.Values)

	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}

	copied.SetDependencies()

	for _, sub := range chart.Dependencies() {
		copied.AddDependency(clone(sub))
	}

	return &copied
}
