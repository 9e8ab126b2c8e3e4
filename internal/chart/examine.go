package chart

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	helm "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/fleetvet/fleetvet/internal/render"
	"github.com/fleetvet/fleetvet/internal/sandbox"
)

// kubeVersion is the version that the rules describe.
var kubeVersion = common.KubeVersion{Version: "v1.34.0", Major: "1", Minor: "34"}

// examination is the work on one chart, inside the sandbox.
type examination struct {
	Request

	tree       *tree
	repeatable *render.Repeatable
	schemas    schemas
	// files maps the engine's names of templates to their paths.
	files map[string]string
}

func examine(request Request, watch *sandbox.Watch) Chart {
	// Helm's remarks on merging values would be taken for the reason of a failure.
	log.SetOutput(io.Discard)

	var result Chart

	work := &examination{Request: request, repeatable: render.NewRepeatable(watch), schemas: schemas{}, files: map[string]string{}}

	if result.Failure = work.load(); result.Failure != nil {
		return result
	}

	if work.tree.root.Metadata.Type == "library" {
		result.Skip("library chart")

		return result
	}

	result.Sources = slices.Concat(work.tree.sources, request.Release.Values)

	watch.Lap()

	crds, err := work.admit()
	if err == nil {
		watch.Lap()
		result.Outputs, err = work.render()
	}

	watch.Lap()

	if err != nil {
		result.Failure = render.Blame(err, work.files, request.ownFile())
	} else {
		result.Failure = render.Verify(result.Outputs)
	}

	if result.Failure != nil {
		result.Outputs = nil

		return result
	}

	for range work.schemas.unused() {
		result.Skip("non-local values schema")
	}

	tracer := render.Tracer{Watch: watch, Render: work.render, MayQuote: work.mayQuote(), Accepts: work.accepts}
	tracer.Trace(&result.Result)

	for _, text := range work.texts() {
		result.NoteLiterals(text)
	}

	result.Outputs = append(result.Outputs, crds...)

	return result
}

func (e *examination) load() *render.Failure {
	root, err := loader.Load(e.Path)
	if err != nil {
		return e.blameLoad(err)
	}

	e.tree = newTree(root, e.Path)

	for _, source := range e.Release.Values {
		if source.Values, err = loadValues(source); err != nil {
			return &render.Failure{File: source.File, Reason: err.Error()}
		}
	}

	return nil
}

// blameLoad gives a line to the commonest cause, a syntax error in one of the chart's two files.
func (e *examination) blameLoad(err error) *render.Failure {
	for _, name := range []string{MetadataFile, ValuesFile} {
		if strings.HasPrefix(err.Error(), "cannot load "+name) {
			file := filepath.Join(e.Path, name)
			data, _ := os.ReadFile(file)

			return render.BlameFile(err, file, data)
		}
	}

	return render.Blame(err, nil, e.ownFile())
}

// admit makes the checks that Helm makes before it renders, and returns the CRDs that no walk will meet.
func (e *examination) admit() ([]render.Output, error) {
	root := e.tree.root
	if wanted := root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, kubeVersion.Version) {
		return nil, fmt.Errorf("it needs Kubernetes %s, and is checked for %s", wanted, kubeVersion.Version)
	}

	if missing := missingDependencies(root); missing != nil {
		return nil, fmt.Errorf("charts/ lacks %s; run helm dependency build", strings.Join(missing, ", "))
	}

	chart, scope, err := e.prepare()
	if err != nil {
		return nil, err
	}

	return e.tree.hiddenCRDs(chart), e.schemas.validate(chart, valuesOf(scope))
}

func missingDependencies(chart *helm.Chart) []string {
	var missing []string

	for _, wanted := range chart.Metadata.Dependencies {
		isPresent := slices.ContainsFunc(chart.Dependencies(), func(sub *helm.Chart) bool { return sub.Name() == wanted.Name })
		if !isPresent && !slices.Contains(missing, wanted.Name) {
			missing = append(missing, wanted.Name)
		}
	}

	return missing
}

// prepare returns the enabled charts and what their templates see, from the values as they are now.
func (e *examination) prepare() (*helm.Chart, common.Values, error) {
	given := map[string]any{}
	for _, source := range e.Release.Values {
		given = loader.MergeMaps(given, render.Clone(source.Values))
	}

	chart := clone(e.tree.root)
	if err := errors.Join(e.Release.applySet(given), chartutil.ProcessDependencies(chart, given)); err != nil {
		return nil, nil, err
	}

	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = kubeVersion

	options := common.ReleaseOptions{
		Name: cmp.Or(e.Release.Name, DefaultReleaseName), Namespace: cmp.Or(e.Release.Namespace, DefaultReleaseNamespace),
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

func (e *examination) accepts() bool {
	chart, scope, err := e.prepare()

	return err == nil && e.schemas.unused() == 0 && e.schemas.validate(chart, valuesOf(scope)) == nil
}

// render has no cluster to look up in, and the engine resolves no host name unless it is told to.
func (e *examination) render() ([]render.Output, error) {
	chart, scope, err := e.prepare()
	if err != nil {
		return nil, err
	}

	for sub := range family(chart) {
		for _, template := range sub.Templates {
			e.files[path.Join(sub.ChartFullPath(), template.Name)] = e.tree.path(sub, template.Name)
		}
	}

	texts, err := engine.Engine{CustomTemplateFuncs: e.repeatable.Functions()}.RenderWithContext(context.Background(), chart, scope)
	if err != nil {
		return nil, err
	}

	var outputs []render.Output

	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			outputs = append(outputs, render.Split(e.files[name], texts[name])...)
		}
	}

	return outputs, nil
}
