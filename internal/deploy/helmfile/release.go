package helmfile

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// rewriting are the fields by which helmfile changes a chart or its output.
var rewriting = []string{"jsonPatches", "strategicMergePatches", "transformers", "dependencies", "postRenderer", "forceNamespace"}

// inherited returns what a release and its templates say of a key, the templates first. It is false if a template is missing or inherits itself.
func (s *state) inherited(release gitops.Field, key string, templates []gitops.Field, above []string) (fields []gitops.Field, isWhole bool) {
	for _, from := range slices.Concat(templates, release.At("inherit").Items()) {
		name := cmp.Or(from.Text(), from.At("template").Text())

		template := lookUp(s.parts, "templates."+name)
		if !template.Exists() || slices.Contains(above, name) || len(above) > maxInheritance {
			return nil, false
		}

		inner, isWhole := s.inherited(template, key, nil, append(slices.Clip(above), name))
		if !isWhole {
			return nil, false
		}

		if !slices.ContainsFunc(from.At("except").Items(), func(except gitops.Field) bool { return except.Text() == key }) {
			fields = append(fields, inner...)
		}
	}

	if release.At(key).Exists() {
		fields = append(fields, release.At(key))
	}

	return fields, true
}

const maxInheritance = 4

// spec is a release with what it inherits.
type spec struct {
	*state

	own  gitops.Field
	data releaseData
}

func (r *spec) all(key string) (fields []gitops.Field, isWhole bool) {
	defaults := r.last("defaultInherit")
	if defaults.IsText() {
		return r.inherited(r.own, key, []gitops.Field{defaults}, nil)
	}

	return r.inherited(r.own, key, defaults.Items(), nil)
}

// field returns the first that is set, since helmfile's merge replaces nothing.
func (r *spec) field(key string) gitops.Field {
	fields, _ := r.all(key)

	return append(fields, r.own.At(key))[0]
}

func (r *spec) items(keys ...string) (items []gitops.Field) {
	for _, key := range keys {
		fields, _ := r.all(key)
		for _, field := range fields {
			items = append(items, field.Items()...)
		}
	}

	return items
}

func (r *spec) text(key string) string { return r.expand(r.field(key), &r.data) }

func (r *spec) isInstalled() bool {
	condition := cmp.Or(r.text("conditionTemplate"), r.text("condition"), "true")
	enabled := lookUp(r.values(), condition)

	return cmp.Or(r.text("installedTemplate"), r.text("installed")) != "false" &&
		(strings.EqualFold(condition, "true") || enabled.IsTrue() || strings.Contains(condition+enabled.Text(), unknown))
}

// release adds the node of one entry of releases.
func (s *state) release(own gitops.Field) {
	r := &spec{state: s, own: own, data: releaseData{Labels: map[string]string{}}}
	labels, isWhole := r.all("labels")

	// Each of these may name the others.
	for range 2 {
		r.data.Name, r.data.Namespace, r.data.Chart = r.text("name"), cmp.Or(s.last("namespace").Text(), r.text("namespace")), r.text("chart")

		for _, set := range append(slices.Clip(labels), s.last("commonLabels")) {
			for key, value := range set.Entries() {
				r.data.Labels[key] = s.expand(value, &r.data)
			}
		}
	}

	chart, at := filepath.Join(s.dir, r.data.Chart), r.field("chart").Place()
	leave := func(reason finding.Reason, why string) {
		s.count(deploy.Release, reason.At(at, "release %s: %s", strings.ReplaceAll(r.data.Name, unknown, "?"), why))

		for _, item := range r.items("valuesTemplate", "values") {
			for _, file := range s.glob(s.expand(item, &r.data)) {
				s.Charts.Sharing.Skip("", file)
			}
		}
	}
	source, isRemote := r.source(), !files.IsDir(s.Input.Tree, chart) && !strings.HasPrefix(r.data.Chart, ".")
	isRewritten := s.last("helmDefaults.postRenderer").Exists() || slices.ContainsFunc(rewriting, func(key string) bool { return r.field(key).Exists() })

	switch {
	case !r.isInstalled():
	case !isWhole || r.data.Chart == "" || strings.Contains(r.data.Chart, unknown):
		leave(finding.NotBuilt, "its chart, or a template that it inherits, is not known")
	case isRemote && source.URL == "":
		leave(finding.RemoteChart, "the URL or the version of its chart is not known")
	case !isRemote && !helm.IsChart(s.Input.Tree, chart):
		leave(finding.NotBuilt, "its chart's path leads to no Chart.yaml")
	case isRewritten:
		leave(finding.Unsupported, "helmfile patches its chart or the output")
	case isRemote:
		r.deploy(s.Input.Fetcher.Local(source), source, at)
	default:
		root, _ := r.Input.Tree.Resolve(chart)
		r.deploy(root, source, at)
	}
}

// source returns where a remote chart is. It has no URL if that is not known.
func (r *spec) source() remote.Source {
	chart, version := r.data.Chart, r.text("version")
	alias, name, _ := strings.Cut(chart, "/")

	switch {
	case isUnknown(version) || r.field("version").Exists() && !r.field("version").IsText():
		return remote.Source{}
	case alias == "oci:":
		return remote.Chart(chart, "", version)
	case strings.HasPrefix(alias, "http") && files.IsArchive(chart):
		return remote.Source{Kind: remote.File, URL: chart}
	}

	for _, part := range slices.Backward(r.parts) {
		for _, repository := range part.At("repositories").Items() {
			if url := repository.At("url").Text(); repository.At("name").Text() == alias && !isUnknown(url) && !strings.Contains(url, "+") {
				if repository.At("oci").IsTrue() {
					url = "oci://" + strings.TrimPrefix(url, "oci://")
				}

				return remote.Chart(url, name, version)
			}
		}
	}

	return remote.Source{}
}

// deploy adds the node for a chart's real path. Without one, the source is fetched when the node is rendered.
func (r *spec) deploy(root string, source remote.Source, at finding.Location) {
	release := helm.Release{
		Name: strings.ReplaceAll(r.data.Name, unknown, "x"), Values: r.layers(), FetchesDependencies: true, SeesCluster: true,
		SkipSchema: r.field("skipSchemaValidation").IsTrue() || r.last("helmDefaults.skipSchemaValidation").IsTrue(),
	}

	if !isUnknown(r.data.Namespace) {
		release.Namespace = r.data.Namespace
	}

	for _, version := range slices.Concat(r.items("apiVersions"), r.last("apiVersions").Items()) {
		release.APIVersions = append(release.APIVersions, version.Text())
	}

	name := strings.TrimPrefix(release.Namespace+"/"+release.Name, "/")
	scope := fmt.Sprintf("%s (%s, %s)", r.own.Doc.File, name, r.environment)

	node := &deploy.Node{Kind: deploy.Release, Evidence: deploy.Declared, Root: root, Inputs: r.realInputs()}
	if root == "" {
		node.Fetch = func() { _, _ = r.Input.Fetcher.Peek(source) }
	}

	node.Render = func(ctx context.Context, target *cluster.Target) deploy.Output {
		chart, miss := root, (*deploy.Miss)(nil)
		if root == "" {
			chart, miss = r.Input.Fetcher.Get(deploy.Mention{Source: source, Scope: scope, At: func() finding.Location { return at }}, finding.RemoteChart)
		}

		switch {
		case miss == nil:
			return r.Charts.Render(ctx, target, helm.Deployment{Chart: r.Input.Name(chart), Scope: scope, At: func() finding.Location { return at }, Release: release})
		case miss.IsAbsent:
			failure := document.Failure{Of: document.FailedChart, Reason: miss.Message}

			return deploy.Output{Documents: []document.Document{document.NewRemark(document.Notes{Failure: &failure}, scope, at)}}
		default:
			output := r.Charts.Unrendered(scope, release.Values)
			output.Unchecked = []finding.Unchecked{miss.Unchecked}

			return output
		}
	}

	r.Nodes = append(r.Nodes, node)
}

// layers returns the release's values in the order in which Helm applies them.
func (r *spec) layers() (layers []helm.Layer) {
	for _, one := range r.sources(r.items("valuesTemplate", "values", "secrets"), r.field("missingFileHandler"), &r.data) {
		layers = append(layers, one.layers()...)
	}

	escape := strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

	for _, key := range []string{"setTemplate", "set", "setString"} {
		for _, set := range r.items(key) {
			name, value, kind := r.expand(set.At("name"), &r.data), terms.Literal(set.At("value").Term), helm.Set
			if key == "setString" {
				kind = helm.SetString
			}

			if key == "setTemplate" || !set.At("value").IsText() {
				value = r.expand(set.At("value"), &r.data)
			}

			if value != "" {
				layers = append(layers, helm.Assign(kind, escape(name)+"="+escape(value), set.At("value").Place()))
			}

			if isUnknown(value) || set.At("file").Exists() || set.At("values").Exists() {
				layers = append(layers, helm.Unknown(name, unknownAt(set.Place())))
			}
		}
	}

	// These take their values from the environment.
	for _, set := range r.items("env") {
		layers = append(layers, helm.Unknown(set.At("name").Text(), unknownAt(set.Place())))
	}

	for _, gap := range r.gaps {
		layers = append(layers, helm.Unknown("", gap))
	}

	return layers
}

func isUnknown(text string) bool {
	return strings.Contains(text, unknown) || secretText.MatchString(`"`+text+`"`)
}

// layers returns the source's own, and one for each of its values that is unknown.
func (one source) layers() []helm.Layer {
	if one.gap != nil {
		return []helm.Layer{helm.Unknown("", *one.gap)}
	}

	if one.Term == nil {
		return []helm.Layer{helm.File(one.file, finding.Location{})}
	}

	fieldpath.Walk(one.Term.Value, func(path fieldpath.Path, term *ast.Term) {
		// Under valuesTemplate, helmfile fills in the actions of an inline map.
		if field := one.Below(path); isUnknown(terms.Text(term)) || one.Path != nil && strings.Contains(terms.Text(term), "{{") {
			one.Doc = one.Doc.WithUnknown(unknownAt(one.Place()), field.Path)
		}
	})

	layers := gitops.InlineValues(one.Field)

	switch {
	case one.Doc.IsFromSOPS():
		// Ciphertext has the wrong type, and must not reach the chart's output.
		return []helm.Layer{helm.Unknown("", unknownAt(finding.Location{File: one.Doc.File}))}
	case one.file != "":
		layers[0] = helm.File(one.file, finding.Location{})
	}

	return layers
}
