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

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chartv2 "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
)

// renderer renders one chart, inside the sandbox.
type renderer struct {
	task

	tree   *tree
	engine valuetrace.Engine
	// layers holds the values of each layer of the release.
	layers     []*valuetrace.Source
	repeatable *valuetrace.Repeatable
	derived    *derived
	schemas    schemas
	lookup     lookup
	watch      *sandbox.Watch
	// upgrades is 1 once the next version is rendered.
	upgrades int
	// files maps the engine's names of templates to their paths.
	files map[string]string
	// linked holds the directories of the dependencies by path.
	linked map[*chartv2.Chart]string
}

func renderAndTrace(work task, watch *sandbox.Watch) (result Chart) {
	// Helm's remarks on merging values would be taken for the reason of a failure.
	log.SetOutput(io.Discard)

	r := &renderer{task: work, watch: watch, repeatable: valuetrace.NewRepeatable(watch), files: map[string]string{}}
	loaded := chartFiles{tree: r.Tree, root: r.Path}
	result.Failure = r.load(&loaded, &result)

	for _, link := range loaded.outside {
		result.Unchecked = append(result.Unchecked, finding.Outside.Of(link))
	}

	switch {
	case result.Failure != nil:
		result.Failure.IsCertain = true
	case r.tree.root.Metadata.Type == "library":
		result.Unchecked = append(result.Unchecked, finding.NotKubernetes.At(finding.Location{File: r.ownFile()}, "a library chart has no objects of its own"))
	case r.Question != nil:
		result.Answer = r.engine.Answer(*r.Question)
	default:
		r.install(&result)
	}

	return result
}

// install does what "helm install" does before it reaches the cluster, and traces the values.
func (r *renderer) install(result *Chart) {
	result.Sources, result.MentionsSecret = r.engine.Sources, slices.ContainsFunc(r.tree.texts, secret.IsMentioned)

	r.watch.Lap()

	enabled, err := r.validate()
	if err == nil {
		result.CRDVersions = r.crdVersions(enabled)
		r.APIVersions = append(r.APIVersions, result.CRDVersions...)
		result.Outputs, err = r.engine.Render()

		for api := r.demandedAPI(err); api != ""; api = r.demandedAPI(err) {
			r.watch.Lap()

			result.CRDVersions, r.APIVersions = append(result.CRDVersions, api), append(r.APIVersions, api)
			result.Outputs, err = r.engine.Render()
		}
	}

	if err != nil {
		refused, isRefused := errors.AsType[refusal](err)
		result.Missing, _ = errors.AsType[unvendored](err)
		result.Failure, result.Refused = valuetrace.Blame(err, r.files, r.ownFile()), refused.path
		result.Failure.AsksForValues = result.Failure.AsksForValues || isRefused
		result.Failure.IsCertain = result.Failure.IsCertain || r.lacksTemplate(result.Failure)

		if r.needsCluster(result.Failure) {
			result.Failure.Of = document.FailedLookup
		}

		return
	}

	if result.Failure = valuetrace.Verify(result.Outputs); result.Failure != nil {
		result.Outputs = nil

		return
	}

	for range r.schemas.unused {
		result.Unchecked = append(result.Unchecked, finding.RemoteSource.At(finding.Location{File: r.ownFile()}, "a values.schema.json refers to another document, and is not applied"))
	}

	r.watch.Lap()

	result.Problems, result.TextConditions = r.problems(enabled, result.Outputs), r.textConditions()

	r.watch.Lap()
	r.engine.Trace(&result.Result)
	r.noteUnread(result)
	result.Versions = r.versions()

	for _, crds := range r.crdFiles(enabled) {
		if !r.tree.isWalked(crds.File) || r.Outside {
			result.Outputs = append(result.Outputs, crds)
		}
	}
}

func (r *renderer) load(loaded *chartFiles, result *Chart) *valuetrace.Failure {
	root, err := loaded.load()
	if err != nil {
		return r.blameLoad(err)
	}

	// This loader takes any apiVersion, and "helm install" does not.
	if version := root.Metadata.APIVersion; version != chartv2.APIVersionV1 && version != chartv2.APIVersionV2 {
		return &valuetrace.Failure{File: r.ownFile(), Reason: fmt.Sprintf("Helm installs charts of apiVersion v1 or v2, and this has %q", version)}
	}

	if r.Release.DropsDefaults {
		root.Values, root.Raw = map[string]any{}, slices.DeleteFunc(root.Raw, func(file *common.File) bool { return file.Name == valuesFile })
	}

	if version, err := semver.NewVersion(root.Metadata.Version); err == nil && r.Release.BuildMetadata != "" {
		root.Metadata.Version = semver.New(version.Major(), version.Minor(), version.Patch(), version.Prerelease(), r.Release.BuildMetadata).String()
	}

	r.linked = map[*chartv2.Chart]string{}
	if err := r.link(root, r.Path, loaded); err != nil {
		return &valuetrace.Failure{File: r.ownFile(), Reason: err.Error()}
	}

	r.tree = newTree(root, r.Path, r.linked)
	r.derived = derivedFrom(root)
	r.schemas = schemas{compiled: r.derived.schemas, unused: map[string]bool{}}

	for i, layer := range r.Release.Values {
		values, err := layer.load(r.Tree)
		if err != nil {
			if data, unread := files.ReadRegular(r.Tree, layer.File()); unread == nil && layer.File() != "" {
				return valuetrace.BlameFile(err, layer.File(), data)
			}

			result.FailedLayer = &i

			return &valuetrace.Failure{File: r.ownFile(), Reason: err.Error()}
		}

		r.layers, r.tree.texts = append(r.layers, values), append(r.tree.texts, values.Data)
	}

	// A later source wins: a parent's values over its subchart's, and the release's over both.
	slices.Reverse(r.tree.sources)

	r.engine = valuetrace.Engine{
		Watch: r.watch, Sources: slices.Concat(r.tree.sources, r.layers), Texts: r.tree.texts,
		Print: r.print, Rewrite: r.rewrite, MayQuote: r.mayQuote, Accepts: r.accepts, Upgrade: r.upgrade,
	}

	return nil
}

func (r *renderer) rewrite(change func(file, text string) string) {
	for file, template := range r.tree.templates {
		if !strings.HasPrefix(filepath.Base(file), "_") {
			template.Data = []byte(change(file, string(template.Data)))
		}
	}
}

func (r *renderer) mayQuote(source *valuetrace.Source, path fieldpath.Path, computed map[string]bool) bool {
	if i := slices.Index(r.layers, source); i >= 0 && r.Release.Values[i].Kind != fileLayer {
		return false
	}

	// A file inside an archive cannot be written.
	_, err := r.Tree.Stat(source.File)

	return err == nil && !computed[path.LastKey()]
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
	match, template := undefinedTemplate.FindStringSubmatch(failure.Reason), r.tree.templates[failure.File]

	return match != nil && template != nil && bytes.Contains(template.Data, []byte(match[1]+match[2]))
}

// validate makes the checks that Helm makes before it renders, and returns the enabled charts.
func (r *renderer) validate() (*chartv2.Chart, error) {
	if _, err := common.ParseKubeVersion(r.Release.KubeVersion); err != nil && r.Release.KubeVersion != "" {
		return nil, fmt.Errorf("its kubeVersion %q is no version", r.Release.KubeVersion)
	}

	root := r.tree.root
	if wanted := root.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, r.kubeVersion().Version) {
		return nil, fmt.Errorf("it needs Kubernetes %s, and is checked for %s", wanted, r.kubeVersion().Version)
	}

	if missing := r.missingDependencies(root); missing != nil {
		return nil, unvendored(missing)
	}

	chart, scope, err := r.prepare()
	if err != nil || r.Release.SkipSchema {
		return chart, err
	}

	return chart, r.schemas.validate(chart, valuesOf(scope), nil)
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
		Revision: r.revision(), IsInstall: true,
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

	return err == nil && (r.Release.SkipSchema || r.schemas.validate(chart, valuesOf(scope), nil) == nil && len(r.schemas.unused) == 0)
}

// print has no cluster to look up in, and the engine resolves no host name unless it is told to.
func (r *renderer) print() ([]valuetrace.Output, error) {
	chart, scope, err := r.prepare()
	if err != nil {
		return nil, err
	}

	for _, sub := range family(chart) {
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

// kubeVersion is the release's own, or the earliest that the cluster may run and the chart accepts, or else the target's.
func (r *renderer) kubeVersion() common.KubeVersion {
	const maxPatch = 50

	if own, err := common.ParseKubeVersion(r.Release.KubeVersion); err == nil {
		return *own
	}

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
