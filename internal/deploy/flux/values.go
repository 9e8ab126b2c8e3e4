package flux

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// values returns a release's layers: valuesFiles, then each of valuesFrom, then values. If Flux would stop, it returns that failure.
func (d declaration) values(place gitops.Place) (layers []helm.Layer, failed *deploy.Node) {
	chart := d.At("spec", "chart", "spec")

	for _, file := range chart.At("valuesFiles").Items() {
		switch realPath := d.Resolve(place.Root, place.Root, file.Text()); {
		case file.IsPlaceholder() || place.Root == "":
			layers = append(layers, d.unknown("", file, file.Text()))
		case realPath != "":
			layers = append(layers, helm.File(d.Input.Name(realPath), file.Place()))
		case !chart.At("ignoreMissingValuesFiles").IsTrue():
			return nil, gitops.Failed(deploy.Release, document.FailedFluxBuild, file,
				"the file %q is not in the repository, from whose top Flux looks for it", file.Text())
		}
	}

	for _, entry := range d.At("spec", "valuesFrom").Items() {
		layers = append(layers, d.referenced(entry))
	}

	values := d.At("spec", "values")
	if values.Exists() {
		for _, path := range fieldpath.Where(values.Term.Value, func(_, value *ast.Term) bool { return d.awaitsVariable(terms.Text(value)) }) {
			left := d.Gap(finding.UnknownValues, values, "its values have variables, and no Kustomization in the input replaces them")
			values.Doc = values.Doc.WithUnknown(left, slices.Concat(values.Path, path))
		}
	}

	return append(layers, gitops.InlineValues(values)...), nil
}

func (d declaration) unknown(key string, at gitops.Field, name string) helm.Layer {
	return helm.Unknown(key, d.Gap(finding.UnknownValues, at, "the values in %s are not in the input, so what depends on them is not checked", name))
}

// awaitsVariable reports whether a text has a variable that a Kustomization outside the input may replace.
func (d declaration) awaitsVariable(text string) bool {
	return !d.HasParent && strings.Contains(text, "${")
}

// referenced returns the layer for an entry of valuesFrom. A Secret's values are never read.
func (d declaration) referenced(entry gitops.Field) helm.Layer {
	ref, target := d.ref(entry), entry.At("targetPath").Text()
	holder, isFound := d.Cluster.Find(ref)
	value := holder.At("data", cmp.Or(entry.At("valuesKey").Text(), "values.yaml"))

	switch text := value.Text(); {
	case !isFound || ref.Kind != "ConfigMap" || !value.IsText() || value.IsUnknown() || holder.Doc.IsFromSOPS() || d.awaitsVariable(text):
		return d.unknown(target, entry, ref.Kind+" "+ref.Name)
	case target == "":
		return d.configMapValues(value)
	case entry.At("literal").IsTrue():
		return helm.Assign(helm.SetLiteral, target+"="+text, value.Place())
	case text != "" && strings.ContainsAny(text[:1], `'"`) && strings.HasSuffix(text, text[:1]):
		return helm.Assign(helm.SetString, target+"="+strings.Trim(text, `'"`), value.Place())
	default:
		return helm.Assign(helm.Set, target+"="+text, value.Place())
	}
}

// configMapValues returns the layer for YAML in a ConfigMap. If a configMapGenerator reads it from a file, findings stand in that file.
func (d declaration) configMapValues(value gitops.Field) helm.Layer {
	layer := helm.Inline(value.Doc, value.Path)

	// A generator's entry is FILE or KEY=FILE.
	entry := strings.Trim(underlined(layer.At), `"'`)
	name := filepath.Join(filepath.Dir(layer.At.File), entry[strings.Index(entry, "=")+1:])

	if data, err := files.ReadRegular(d.Input.Tree, name); err == nil && string(data) == value.Text() {
		return helm.File(name, layer.At)
	}

	return layer
}

// underlined returns the text at a place.
func underlined(at finding.Location) string {
	line := []rune(at.Excerpt)
	start := min(max(at.Column-max(at.ExcerptColumn, 1), 0), len(line))

	return string(line[start:min(start+at.Width, len(line))])
}
