package helm

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/files"
)

// tree is a chart with its subcharts, and where their files are. A file inside
// an archive is named as if the archive were the chart's directory.
type tree struct {
	root *chartv2.Chart
	// sources are the charts' own files of values.
	sources []*valuetrace.Source
	// dirs is keyed by a chart's first file, which its copies and aliases share.
	dirs map[*common.File]string
	// templates are keyed by their paths.
	templates map[string]*common.File
	// texts are all that can be printed or run as a template: through tpl, files and values can be too.
	texts [][]byte
}

func newTree(root *chartv2.Chart, dir string, linked map[*chartv2.Chart]string) *tree {
	t := &tree{root: root, dirs: map[*common.File]string{}, templates: map[string]*common.File{}}
	t.add(root, dir, linked)

	return t
}

func (t *tree) add(chart *chartv2.Chart, dir string, linked map[*chartv2.Chart]string) {
	t.dirs[chart.Raw[0]] = dir

	if data := rawFile(chart, valuesFile); data != nil {
		t.sources = append(t.sources, &valuetrace.Source{File: t.path(chart, valuesFile), Data: data, Values: chart.Values})
		t.texts = append(t.texts, data)
	}

	for _, template := range chart.Templates {
		t.templates[t.path(chart, template.Name)] = template
	}

	for _, file := range slices.Concat(chart.Templates, chart.Files) {
		t.texts = append(t.texts, file.Data)
	}

	// The loader gives subcharts in no fixed order.
	slices.SortFunc(chart.Dependencies(), func(a, b *chartv2.Chart) int {
		return cmp.Or(cmp.Compare(a.Name(), b.Name()), cmp.Compare(a.Metadata.Version, b.Metadata.Version))
	})

	for _, sub := range chart.Dependencies() {
		t.add(sub, cmp.Or(linked[sub], filepath.Join(dir, filepath.FromSlash(placeIn(chart, sub)))), linked)
	}
}

func (t *tree) path(chart *chartv2.Chart, name string) string {
	return filepath.Join(t.dirs[chart.Raw[0]], filepath.FromSlash(name))
}

func rawFile(chart *chartv2.Chart, name string) []byte {
	for _, file := range chart.Raw {
		if file.Name == name {
			return file.Data
		}
	}

	return nil
}

// placeIn finds the directory or archive that a subchart came from, which the loader does not keep.
func placeIn(parent, sub *chartv2.Chart) string {
	metadata := rawFile(sub, metadataFile)
	place := path.Join("charts", sub.Name()+"-"+sub.Metadata.Version+".tgz")

	for _, file := range parent.Raw {
		if isMetadata, _ := path.Match("charts/*/"+metadataFile, file.Name); isMetadata && bytes.Equal(file.Data, metadata) {
			return path.Dir(file.Name)
		}

		if file.Name == "charts/"+sub.Name()+".tgz" {
			place = file.Name
		}
	}

	return place
}

// isWalked reports whether the walk meets a file in crds/ by itself, as it does not those of subcharts and archives.
func (t *tree) isWalked(file string) bool {
	dir := t.dirs[t.root.Raw[0]]

	return !files.IsArchive(dir) && strings.HasPrefix(file, filepath.Join(dir, "crds")+string(filepath.Separator))
}

// family returns a chart and all the charts below it.
func family(root *chartv2.Chart) []*chartv2.Chart {
	charts := []*chartv2.Chart{root}
	for i := 0; i < len(charts); i++ {
		charts = append(charts, charts[i].Dependencies()...)
	}

	return charts
}

// clone copies the parts of a chart that Helm changes when it resolves dependencies, and the values, which templates can change.
func clone(chart *chartv2.Chart) *chartv2.Chart {
	copied, metadata := *chart, *chart.Metadata
	copied.Metadata, copied.Values = &metadata, runtime.DeepCopyJSON(chart.Values)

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
