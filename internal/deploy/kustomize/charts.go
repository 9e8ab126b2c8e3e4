package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// kustomize would run helm for an entry of helmCharts. We render the chart, and serve its objects as a resource.

// chartEntry is an entry of helmCharts.
type chartEntry struct {
	types.HelmChart

	// dir is the chart's real path, or "" if it is neither in the repository nor fetched.
	dir string
}

// chartObject is a rendered object, and the step that brings it into a build.
type chartObject struct {
	document.Document

	step *step
}

// inspectChart looks for a chart where kustomize does before it would pull it.
func (s *step) inspectChart(input *deploy.Input) {
	var globals types.HelmGlobals

	s.chart = &chartEntry{}
	_, _ = json.Unmarshal(s.value, &s.chart.HelmChart), json.Unmarshal(s.owner.options["helmGlobals"], &globals)

	for _, name := range append([]string{s.chart.ValuesFile}, s.chart.AdditionalValuesFiles...) {
		if name != "" {
			s.reads(input, name)
		}
	}

	name := cmp.Or(globals.ChartHome, types.HelmDefaultHome)
	if s.chart.Repo != "" && s.chart.Version != "" {
		name = filepath.Join(name, s.chart.Name+"-"+s.chart.Version)
	}

	name = filepath.Join(name, s.chart.Name)

	dir, err := input.Tree.Resolve(s.owner.pathOf(name))
	if errors.Is(err, fs.ErrNotExist) && s.chart.Repo != "" {
		dir, err = s.fetch(input, remote.Chart(s.chart.Repo, s.chart.Name, s.chart.Version), finding.RemoteChart), nil
	}

	switch {
	case errors.Is(err, files.ErrOutside):
		s.skip = outside(name)
	case dir == "" && err == nil:
	case err != nil:
		s.fault, s.missing = "there is no chart at "+name+", and no repo to pull it from", append(s.missing, s.owner.pathOf(name))
	case !slices.Contains([]string{"", "override", "merge", "replace"}, s.chart.ValuesMerge):
		s.fault = "valuesMerge must be merge, override or replace"
	case s.chart.NameTemplate != "":
		s.chart.dir, s.skip = dir, &skip{reason: finding.Unsupported, what: "the chart " + s.chart.Name + " is not rendered, since it has a nameTemplate"}
	default:
		s.chart.dir = dir
	}
}

// pathOf returns the path of a file that the kustomization names.
func (k *kustomization) pathOf(name string) string {
	if filepath.IsAbs(name) {
		return name
	}

	return filepath.Join(k.dir, name)
}

// inflate renders the charts of a kustomization and of all that it includes. Each inherits the nearest namespace.
func (b *Build) inflate(k *kustomization, namespace string, namespaces map[*step]string) {
	for _, s := range k.steps {
		if s.is("namespace") {
			namespace = terms.Text(s.term())
		}
	}

	for _, s := range k.steps {
		if inner := b.builder.kustomization(s.dir); inner != nil && !b.isLeftOut(s) {
			b.inflate(inner, namespace, namespaces)
		}

		if !s.isChart() {
			continue
		}

		own := cmp.Or(s.chart.Namespace, namespace)
		if earlier, isMet := namespaces[s]; !isMet {
			namespaces[s] = own
			b.render(s, own)
		} else if earlier != own && !b.isLeftOut(s) {
			b.dropped[s] = true
			b.leaveOut(s, skip{reason: finding.Unsupported, what: "the chart " + s.chart.Name + " is left out, since one build has it in several namespaces"})
		}
	}
}

func (b *Build) render(s *step, namespace string) {
	charts, entry := b.builder.Charts, s.chart
	if b.isLeftOut(s) {
		b.addChart(charts.Unrendered(b.Scope, b.values(s)))

		return
	}

	apiVersions := entry.ApiVersions
	if apiVersions == nil {
		apiVersions = b.APIVersions
	}

	output := charts.Render(b.ctx, b.builder.Target, helm.Deployment{
		Chart: b.builder.Input.Name(entry.dir), Scope: b.Scope, PrintsCRDs: true,
		At: func() finding.Location { return b.locateStep(s, fieldpath.New("name")) },
		Release: helm.Release{
			Name: entry.ReleaseName, Namespace: namespace, Values: b.values(s), KubeVersion: cmp.Or(entry.KubeVersion, b.KubeVersion), APIVersions: apiVersions,
			SkipCRDs: !entry.IncludeCRDs, TemplateOnly: true, FetchesDependencies: true,
		},
	}).Flatten(b.ctx, b.builder.Target, func(*deploy.Node) bool { return true })

	text := []byte{}

	output.Documents = slices.DeleteFunc(output.Documents, func(doc document.Document) bool {
		hook := doc.Text("metadata", "annotations", "helm.sh/hook")
		if doc.Class == document.Object && (hook == "" || !entry.SkipHooks && (!entry.SkipTests || !strings.Contains(hook, "test"))) {
			text = fmt.Appendf(text, "---\n%s\n", b.asResource(s, doc))
		}

		return doc.Class == document.Object
	})

	if b.addChart(output); output.IsMade {
		b.served[s.servedFile()] = text
	} else {
		b.dropped[s], b.lacksObjects = true, true
	}
}

// addChart keeps what a chart gives beside its objects.
func (b *Build) addChart(output deploy.Output) {
	b.charts, b.unchecked = append(b.charts, output), append(b.unchecked, output.Unchecked...)
}

// values returns a chart's layers in the order that valuesMerge gives them.
func (b *Build) values(s *step) (layers []helm.Layer) {
	add := func(name string, field fieldpath.Path) {
		if path, err := b.builder.Input.Tree.Resolve(s.owner.pathOf(name)); err == nil && name != "" {
			layers = append(layers, helm.File(b.builder.Input.Name(path), b.locateStep(s, field)))
		}
	}

	add(s.chart.ValuesFile, fieldpath.New("valuesFile"))

	if docs, path := b.builder.read(s.owner.file), s.path.Key("valuesInline"); len(s.chart.ValuesInline) > 0 && len(docs) > 0 && path.In(docs[0].Value) != nil {
		holder := docs[0]
		holder.File = b.builder.Input.Name(s.owner.file)

		switch inline := helm.Inline(holder, path); s.chart.ValuesMerge {
		case "replace":
			layers = []helm.Layer{inline}
		case "merge":
			if layers == nil && s.chart.dir != "" {
				add(filepath.Join(s.chart.dir, "values.yaml"), nil)
			}

			layers = slices.Insert(layers, 0, inline)
			layers[len(layers)-1].NullsUnset = len(layers) > 1
		default:
			inline.NullsUnset = true
			layers = append(layers, inline)
		}
	}

	for i, name := range s.chart.AdditionalValuesFiles {
		add(name, fieldpath.New("additionalValuesFiles").Index(i))
	}

	return layers
}

// asResource remembers a rendered object, and returns it as kustomize reads it, with the mark that leads back to it.
func (b *Build) asResource(s *step, doc document.Document) []byte {
	value, annotations := ast.NewTerm(doc.Value), fieldpath.New("metadata", "annotations")

	for _, scalar := range doc.Notes.Respelled {
		if isTextInYAML12(scalar.Text) && scalar.Path.In(doc.Value) != nil {
			value = terms.With(value, scalar.Path, ast.StringTerm(scalar.Text))
		}
	}

	doc.Value, doc.Notes.Kustomized, doc.Notes.Respelled = value.Value, true, nil
	marked := mark{File: s.owner.file, identity: identity{Name: fmt.Sprint(s.path, len(b.rendered))}}.String()
	b.rendered[marked] = chartObject{Document: doc, step: s}

	value = terms.With(value, annotations.Key(markKey), ast.StringTerm(marked))

	return terms.JSON(terms.With(value, annotations.Key(konfig.HelmGeneratedAnnotation), ast.StringTerm("true")).Value)
}

// servedFile is the path under which kustomize is given the objects of a chart.
func (s *step) servedFile() string { return filepath.Join(s.owner.dir, s.path.String()) }
