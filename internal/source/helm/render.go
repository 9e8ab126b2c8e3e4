package helm

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/source/sandbox"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
)

var (
	libraryChart = finding.Reason{ID: "library-chart", Noun: "library chart", Harmless: true}
	remoteSchema = finding.Reason{ID: "remote-schema", Noun: "non-local values schema"}
)

// renderer renders one chart, inside the sandbox.
type renderer struct {
	task

	tree *tree
	// layers holds the values of each layer of the release.
	layers     []*valuetrace.Source
	repeatable *valuetrace.Repeatable
	schemas    schemas
	// files maps the engine's names of templates to their paths.
	files map[string]string
}

func renderAndTrace(request task, watch *sandbox.Watch) Chart {
	// Helm's remarks on merging values would be taken for the reason of a failure.
	log.SetOutput(io.Discard)

	var result Chart

	work := &renderer{task: request, repeatable: valuetrace.NewRepeatable(watch), schemas: schemas{}, files: map[string]string{}}

	if result.Failure = work.load(); result.Failure != nil {
		return result
	}

	if work.tree.root.Metadata.Type == "library" {
		result.Unchecked = append(result.Unchecked, libraryChart.Of(request.ownFile()))

		return result
	}

	result.Sources = slices.Concat(work.tree.sources, work.layers)

	watch.Lap()

	crds, err := work.validate()
	if err == nil {
		watch.Lap()
		result.Outputs, err = work.render()
	}

	watch.Lap()

	if err != nil {
		result.Failure = valuetrace.Blame(err, work.files, request.ownFile())
	} else {
		result.Failure = valuetrace.Verify(result.Outputs)
	}

	if result.Failure != nil {
		result.Outputs = nil

		return result
	}

	for range work.schemas.unused() {
		result.Unchecked = append(result.Unchecked, remoteSchema.Of(request.ownFile()))
	}

	tracer := valuetrace.Tracer{Watch: watch, Render: work.render, MayQuote: work.mayQuote(), Accepts: work.accepts}
	tracer.Trace(&result.Result)

	for _, text := range work.texts() {
		result.NoteLiterals(text)
	}

	result.Outputs = append(result.Outputs, crds...)

	return result
}

func (r *renderer) load() *valuetrace.Failure {
	root, err := loadChart(r.Tree, r.Path)
	if err != nil {
		return r.blameLoad(err)
	}

	r.tree = newTree(root, r.Path)

	for _, layer := range r.Release.Values {
		values, err := layer.load(r.Tree)
		if err != nil {
			return &valuetrace.Failure{File: cmp.Or(layer.At.File, r.ownFile()), Line: layer.At.Line, Reason: err.Error()}
		}

		r.layers = append(r.layers, values)
	}

	return nil
}

// blameLoad gives a line to the commonest cause, a syntax error in one of the chart's two files.
func (r *renderer) blameLoad(err error) *valuetrace.Failure {
	for _, name := range []string{metadataFile, valuesFile} {
		if strings.HasPrefix(err.Error(), "cannot load "+name) {
			file := filepath.Join(r.Path, name)
			data, _ := files.ReadRegular(r.Tree, file)

			return valuetrace.BlameFile(err, file, data)
		}
	}

	return valuetrace.Blame(err, nil, r.ownFile())
}

// validate makes the checks that Helm makes before it renders, and returns the CRDs that no walk will meet.
func (r *renderer) validate() ([]valuetrace.Output, error) {
	root := r.tree.root
	if wanted := root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, r.kubeVersion().Version) {
		return nil, fmt.Errorf("it needs Kubernetes %s, and is checked for %s", wanted, r.kubeVersion().Version)
	}

	if missing := missingDependencies(root); missing != nil {
		return nil, fmt.Errorf("charts/ lacks %s; run helm dependency build", strings.Join(missing, ", "))
	}

	chart, scope, err := r.prepare()
	if err != nil {
		return nil, err
	}

	return r.tree.hiddenCRDs(chart), r.schemas.validate(chart, valuesOf(scope))
}

func missingDependencies(chart *chartv2.Chart) []string {
	var missing []string

	for _, wanted := range chart.Metadata.Dependencies {
		isPresent := slices.ContainsFunc(chart.Dependencies(), func(sub *chartv2.Chart) bool { return sub.Name() == wanted.Name })
		if !isPresent && !slices.Contains(missing, wanted.Name) {
			missing = append(missing, wanted.Name)
		}
	}

	return missing
}

// prepare returns the enabled charts and what their templates see, from the values as they are now.
func (r *renderer) prepare() (*chartv2.Chart, common.Values, error) {
	given := map[string]any{}

	for i, layer := range r.Release.Values {
		var err error
		if given, err = layer.apply(r.Tree, given, r.layers[i].Values); err != nil {
			return nil, nil, err
		}
	}

	chart := clone(r.tree.root)
	if err := chartutil.ProcessDependencies(chart, given); err != nil {
		return nil, nil, err
	}

	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = r.kubeVersion()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, r.Release.APIVersions)

	options := common.ReleaseOptions{
		Name: cmp.Or(r.Release.Name, DefaultReleaseName), Namespace: cmp.Or(r.Release.Namespace, DefaultReleaseNamespace),
		Revision: 1, IsInstall: true,
	}

	// Helm's own schema validation would fetch remote references.
	const skipSchemas = true

	scope, err := commonutil.ToRenderValuesWithSchemaValidation(chart, given, options, capabilities, skipSchemas)

	return chart, scope, err
}

func valuesOf(scope common.Values) map[string]any {
	values, _ := scope["Values"].(common.Values)

	return values
}

func (r *renderer) accepts() bool {
	chart, scope, err := r.prepare()

	return err == nil && r.schemas.unused() == 0 && r.schemas.validate(chart, valuesOf(scope)) == nil
}

// render has no cluster to look up in, and the engine resolves no host name unless it is told to.
func (r *renderer) render() ([]valuetrace.Output, error) {
	chart, scope, err := r.prepare()
	if err != nil {
		return nil, err
	}

	for sub := range family(chart) {
		for _, template := range sub.Templates {
			r.files[path.Join(sub.ChartFullPath(), template.Name)] = r.tree.path(sub, template.Name)
		}
	}

	texts, err := engine.Engine{CustomTemplateFuncs: r.repeatable.Functions()}.RenderWithContext(context.Background(), chart, scope)
	if err != nil {
		return nil, err
	}

	var outputs []valuetrace.Output

	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			outputs = append(outputs, valuetrace.Split(r.files[name], texts[name])...)
		}
	}

	return outputs, nil
}

func (r *renderer) kubeVersion() common.KubeVersion {
	version := r.Kubernetes

	return common.KubeVersion{Version: "v" + version.String() + ".0", Major: strconv.Itoa(version.Major), Minor: strconv.Itoa(version.Minor)}
}
