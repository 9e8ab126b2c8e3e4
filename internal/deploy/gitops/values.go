package gitops

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func (r *run) releaseValues(one declaration, place place) (layers []helm.Layer, isComplete bool) {
	chart := one.at("spec", "chart", "spec")

	for _, file := range chart.at("valuesFiles").items() {
		switch realPath := r.resolve(place.root, place.root, file.text()); {
		case file.isPlaceholder():
			layers = append(layers, helm.Unknown("", r.near(file)))
		case realPath != "":
			layers = append(layers, helm.File(r.Builder.Name(realPath), r.near(file)))
		case !chart.at("ignoreMissingValuesFiles").isTrue():
			r.fail(fluxBuild, file, "the file %q is not in the repository, from whose top Flux looks for it", file.text())

			return nil, false
		}
	}

	for _, ref := range one.at("spec", "valuesFrom").items() {
		layers = append(layers, r.referencedValues(one, ref)...)
	}

	values := one.at("spec", "values")
	if values.exists() {
		for _, path := range fieldpath.Where(values.term.Value, func(_, value *ast.Term) bool { return one.awaitsVariable(terms.Text(value)) }) {
			values.doc = values.doc.Suppress(slices.Concat(values.path, path))
		}
	}

	return append(layers, r.inlineValues(values)...), true
}

// awaitsVariable reports whether a text has a variable that a Kustomization outside the input may replace.
func (d declaration) awaitsVariable(text string) bool {
	return !d.hasParent && strings.Contains(text, "${")
}

// referencedValues returns the layers for an entry of valuesFrom. A Secret's values are never read.
func (r *run) referencedValues(one declaration, ref field) []helm.Layer {
	kind, name, target := ref.at("kind").text(), ref.at("name").text(), ref.at("targetPath").text()

	doc, isFound := r.lookUp(one.cluster, kind, one.doc.Text("metadata", "namespace"), name)
	value := fieldOf(doc).at("data", cmp.Or(ref.at("valuesKey").text(), "values.yaml"))

	switch text := value.text(); {
	case !isFound || kind != "ConfigMap" || !value.isText() || value.isUnknown() || doc.IsFromSOPS() || one.awaitsVariable(text):
		return []helm.Layer{helm.Unknown(target, r.near(ref))}
	case target == "":
		return []helm.Layer{r.configMapValues(value)}
	case ref.at("literal").isTrue():
		return []helm.Layer{helm.Assign(helm.SetLiteral, target+"="+text, value.places()[0])}
	case text != "" && strings.ContainsAny(text[:1], `'"`) && strings.HasSuffix(text, text[:1]):
		return []helm.Layer{helm.Assign(helm.SetString, target+"="+strings.Trim(text, `'"`), value.places()[0])}
	default:
		return []helm.Layer{helm.Assign(helm.Set, target+"="+text, value.places()[0])}
	}
}

// configMapValues returns the layer for YAML in a ConfigMap. If a configMapGenerator reads it from a file, findings stand in that file.
func (r *run) configMapValues(value field) helm.Layer {
	layer := helm.Inline(value.doc, value.path)

	// A generator's entry is FILE or KEY=FILE.
	entry := strings.Trim(underlined(layer.At), `"'`)
	name := filepath.Join(filepath.Dir(layer.At.File), entry[strings.Index(entry, "=")+1:])

	if data, err := files.ReadRegular(r.input.Tree, name); err == nil && string(data) == value.text() {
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

// inlineValues returns the layers for values that stand in a declaration, of which some may be filled in later.
func (r *run) inlineValues(values field) []helm.Layer {
	if !values.exists() {
		return nil
	}

	layers := []helm.Layer{helm.Inline(values.doc, values.path)}

	for _, path := range values.doc.Notes.Suppressed {
		if path.HasPrefix(values.path) {
			layers = append(layers, helm.Unknown(dotted(path[len(values.path):]), r.near(values)))
		}
	}

	return layers
}

// dotted returns a path as Helm's --set takes it, up to its first list.
func dotted(path fieldpath.Path) string {
	var keys []string

	for i := range path {
		key, isKey := path.KeyAt(i)
		if !isKey {
			break
		}

		keys = append(keys, strings.ReplaceAll(key, ".", `\.`))
	}

	return strings.Join(keys, ".")
}
