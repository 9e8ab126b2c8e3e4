package helm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
)

var errUnvendored = errors.New("run helm dependency build")

// renderer renders one chart, inside the sandbox.
type renderer struct {
	task

	tree *tree
	// layers holds the values of each layer of the release.
	layers     []*valuetrace.Source
	repeatable *valuetrace.Repeatable
	schemas    schemas
	lookup     lookup
	watch      *sandbox.Watch
	// upgrades is 0, except while the next version is rendered.
	upgrades int
	// outside holds the chart's links that leave the checkout.
	outside []string
	// files maps the engine's names of templates to their paths.
	files map[string]string
}

func newRenderer(work task, watch *sandbox.Watch) *renderer {
	// Helm's remarks on merging values would be taken for the reason of a failure.
	log.SetOutput(io.Discard)

	return &renderer{task: work, watch: watch, repeatable: valuetrace.NewRepeatable(watch), schemas: schemas{}, files: map[string]string{}}
}

func renderAndTrace(request task, watch *sandbox.Watch) Chart {
	var result Chart

	work := newRenderer(request, watch)
	result.Failure = work.load()

	for _, link := range work.outside {
		result.Unchecked = append(result.Unchecked, finding.Outside.Of(link))
	}

	if result.Failure != nil {
		result.Failure.IsCertain = true

		return result
	}

	if work.tree.root.Metadata.Type == "library" {
		result.Unchecked = append(result.Unchecked, finding.NotKubernetes.At(finding.Location{File: request.ownFile()}, "a library chart has no objects of its own"))

		return result
	}

	result.Sources, result.MentionsSecret = work.sources(), slices.ContainsFunc(work.texts(), secret.IsMentioned)

	watch.Lap()

	enabled, err := work.validate()
	if err == nil {
		result.CRDVersions = work.crdVersions(enabled)
		work.APIVersions = append(work.APIVersions, result.CRDVersions...)

		watch.Lap()
		result.Outputs, err = work.render()
	}

	watch.Lap()

	if err != nil {
		result.Failure = valuetrace.Blame(err, work.files, request.ownFile())
		result.NeedsCluster, result.Refused = work.needsCluster(result.Failure), refusedValue(err)
		result.LacksDependencies = errors.Is(err, errUnvendored)
		_, isRefused := errors.AsType[refusal](err)
		result.Failure.AsksForValues = result.Failure.AsksForValues || isRefused
		result.Failure.IsCertain = result.Failure.IsCertain || work.lacksTemplate(result.Failure)

		return result
	}

	if result.Failure = valuetrace.Verify(result.Outputs); result.Failure != nil {
		result.Outputs = nil

		return result
	}

	for range work.schemas.unused() {
		result.Unchecked = append(result.Unchecked, finding.RemoteSource.At(finding.Location{File: request.ownFile()}, "a values.schema.json refers to another document, and is not applied"))
	}

	watch.Lap()

	result.Problems = work.problems(enabled, result.Outputs)

	watch.Lap()

	tracer := valuetrace.Tracer{Watch: watch, Render: work.render, MayQuote: work.mayQuote(), Accepts: work.accepts}
	tracer.Trace(&result.Result)

	watch.Lap()
	work.renderNextVersion(result.Outputs)

	for _, text := range work.texts() {
		result.NoteLiterals(text)
	}

	for file, data := range work.crdFiles(enabled) {
		if !work.tree.isWalked(file) || request.Outside {
			result.Outputs = append(result.Outputs, valuetrace.Output{File: file, Text: string(data), IsVerbatim: true})
		}
	}

	return result
}

// answer loads the chart again, to answer a question about its output.
func answer(request task, watch *sandbox.Watch) valuetrace.Answer {
	work := newRenderer(request, watch)
	if work.load() != nil {
		return valuetrace.Answer{}
	}

	rewrite := func(change func(file, text string) string) {
		for file, template := range work.tree.templates() {
			if !strings.HasPrefix(filepath.Base(file), "_") {
				template.Data = []byte(change(file, string(template.Data)))
			}
		}
	}

	return valuetrace.Engine{Watch: watch, Sources: work.sources(), Print: work.print, Rewrite: rewrite, Accepts: work.accepts}.Answer(request.Question)
}

// sources returns the charts' own values and then the release's, so a later one wins.
func (r *renderer) sources() []*valuetrace.Source {
	own := slices.Clone(r.tree.sources)
	slices.Reverse(own)

	return append(own, r.layers...)
}

func (r *renderer) load() *valuetrace.Failure {
	loaded := chartFiles{tree: r.Tree, root: r.Path}

	root, err := loaded.load()
	if r.outside = loaded.outside; err != nil {
		return r.blameLoad(err)
	}

	// This loader takes any apiVersion, and "helm install" does not.
	if version := root.Metadata.APIVersion; version != chartv2.APIVersionV1 && version != chartv2.APIVersionV2 {
		return &valuetrace.Failure{File: r.ownFile(), Reason: fmt.Sprintf("Helm installs charts of apiVersion v1 or v2, and this has %q", version)}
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

var undefinedTemplate = regexp.MustCompile(`no template ("[^"]*") associated|template ("[^"]*") not defined`)

// lacksTemplate reports whether the chart spells out the name of a template that it does not define.
func (r *renderer) lacksTemplate(failure *valuetrace.Failure) bool {
	match := undefinedTemplate.FindStringSubmatch(failure.Reason)

	for file, template := range r.tree.templates() {
		if match != nil && file == failure.File && bytes.Contains(template.Data, []byte(match[1]+match[2])) {
			return true
		}
	}

	return false
}

// validate makes the checks that Helm makes before it renders, and returns the enabled charts.
func (r *renderer) validate() (*chartv2.Chart, error) {
	root := r.tree.root
	if wanted := root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, r.kubeVersion().Version) {
		return nil, fmt.Errorf("it needs Kubernetes %s, and is checked for %s", wanted, r.kubeVersion().Version)
	}

	if missing := missingDependencies(root); missing != nil {
		return nil, fmt.Errorf("charts/ lacks %s; %w", strings.Join(missing, ", "), errUnvendored)
	}

	chart, scope, err := r.prepare()
	if err != nil || r.Release.SkipSchema {
		return chart, err
	}

	return chart, r.schemas.validate(chart, valuesOf(scope), nil)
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
	capabilities.APIVersions = r.APIVersions

	options := common.ReleaseOptions{
		Name: cmp.Or(r.Release.Name, DefaultReleaseName), Namespace: cmp.Or(r.Release.Namespace, DefaultReleaseNamespace),
		Revision: 1 + r.upgrades, IsInstall: true,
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

	return err == nil && (r.Release.SkipSchema || r.schemas.validate(chart, valuesOf(scope), nil) == nil && r.schemas.unused() == 0)
}

func (r *renderer) render() ([]valuetrace.Output, error) {
	printed, err := r.print()

	return valuetrace.SplitAll(printed), err
}

// print has no cluster to look up in, and the engine resolves no host name unless it is told to.
func (r *renderer) print() ([]valuetrace.Output, error) {
	chart, scope, err := r.prepare()
	if err != nil {
		return nil, err
	}

	for sub := range family(chart) {
		for _, template := range sub.Templates {
			r.files[path.Join(sub.ChartFullPath(), template.Name)] = r.tree.path(sub, template.Name)
		}
	}

	functions := r.repeatable.Functions()
	functions["lookup"] = r.lookup.call

	texts, err := engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), chart, scope)
	if err != nil {
		return nil, err
	}

	var outputs []valuetrace.Output

	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			outputs = append(outputs, valuetrace.Output{File: r.files[name], Text: texts[name]})
		}
	}

	return outputs, nil
}

// kubeVersion is the earliest version that the cluster may run and the chart accepts, or else the target's.
func (r *renderer) kubeVersion() common.KubeVersion {
	const maxPatch = 50

	at := func(minor, patch int) common.KubeVersion {
		return common.KubeVersion{Version: fmt.Sprintf("v1.%d.%d", minor, patch), Major: "1", Minor: strconv.Itoa(minor)}
	}

	for minor, wanted := r.Kubernetes.Minor, r.tree.root.Metadata.KubeVersion; wanted != "" && minor <= r.Latest.Minor; minor++ {
		for patch := range maxPatch + 1 {
			if version := at(minor, patch); chartutil.IsCompatibleRange(wanted, version.Version) {
				return version
			}
		}
	}

	return at(r.Kubernetes.Minor, 0)
}
