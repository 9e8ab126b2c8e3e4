package flux

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// values returns a release's layers, of which a later one wins. If Flux would stop, it returns that failure.
func (r release) values() (layers []helm.Layer, failed *deploy.Node) {
	for _, file := range r.chart.At("valuesFiles").Items() {
		switch realPath := r.Resolve(r.place.Root, r.place.Root, rooted(file)); {
		case file.IsPlaceholder() || r.place.Root == "":
			layers = append(layers, r.unknown("", file, file.Text()))
		case realPath != "":
			layers = append(layers, helm.File(r.Input.Name(realPath), file.Place()))
		case !r.chart.At("ignoreMissingValuesFiles").IsTrue():
			return nil, gitops.Failed(deploy.Release, document.FailedFluxBuild, file,
				"the file %q is not in the repository, from whose top Flux looks for it", file.Text())
		}
	}

	var last []helm.Layer

	// Flux means a targetPath to win over the inline values, but merges those in last. It wins only where the merge before it
	// has shared a map or a list with them, so that it writes into them. These are Flux's steps, with a mark as each such value.
	merged, inline := map[string]any{}, r.decoded(gitops.InlineValues(r.At("spec", "values"))...)

	for i, entry := range r.At("spec", "valuesFrom").Items() {
		if failed := r.missingKey(entry); failed != nil {
			return nil, failed
		}

		if r.lacksKey(entry) {
			continue
		}

		layer, mark := r.referenced(entry), fmt.Sprintf("fleetvet-mark-%d-", i)

		if target := entry.At("targetPath").Text(); target == "" {
			merged = loader.MergeMaps(merged, r.decoded(layer))
		} else {
			merged = loader.MergeMaps(merged, inline)
			// Helm reports a path that cannot be set.
			_ = strvals.ParseInto(target+"="+mark, merged)
		}

		if strings.Contains(fmt.Sprint(inline), mark) {
			last = append(last, layer)
		} else {
			layers = append(layers, layer)
		}
	}

	return slices.Concat(layers, r.inlineValues(), last), nil
}

// decoded returns what is known of some layers' values.
func (d declaration) decoded(layers ...helm.Layer) (values map[string]any) {
	merged, _ := helm.Merge(d.Input.Tree, layers)
	_ = json.Unmarshal(merged[0], &values)

	return values
}

func (d declaration) inlineValues() []helm.Layer {
	values := d.At("spec", "values")
	if values.Exists() {
		for _, path := range fieldpath.Where(values.Term.Value, func(_, value *ast.Term) bool { return d.awaitsVariable(terms.Text(value)) }) {
			left := d.Gap(finding.UnknownValues, values, "its values have variables, and no Kustomization in the input replaces them")
			values.Doc = values.Doc.WithUnknown(left, slices.Concat(values.Path, path))
		}
	}

	return gitops.InlineValues(values)
}

func valuesKey(entry gitops.Field) string { return cmp.Or(entry.At("valuesKey").Text(), "values.yaml") }

// lacksKey reports whether an entry of valuesFrom names an object of the input that has only other keys.
// An empty one is filled by a controller.
func (d declaration) lacksKey(entry gitops.Field) bool {
	holder, isFound := d.Cluster.Find(refOf(entry))
	if !isFound || holder.Doc.IsPartial() || entry.At("valuesKey").IsPlaceholder() {
		return false
	}

	keys := slices.Concat(terms.Object(holder.At("data").Term).Keys(), terms.Object(holder.At("stringData").Term).Keys())

	return len(keys) > 0 && !slices.ContainsFunc(keys, func(key *ast.Term) bool {
		return terms.Text(key) == valuesKey(entry) || strings.Contains(terms.Text(key), "${")
	})
}

// missingKey returns the failure for such an entry, or nil if it is optional.
func (d declaration) missingKey(entry gitops.Field) *deploy.Node {
	if !d.lacksKey(entry) || entry.At("optional").IsTrue() {
		return nil
	}

	return gitops.Failed(deploy.Release, document.FailedFluxBuild, entry, "%s %s has no key %q", entry.At("kind").Text(), entry.At("name").Text(), valuesKey(entry))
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
	ref, target := refOf(entry), entry.At("targetPath").Text()
	holder, isFound := d.Cluster.Find(ref)
	value := holder.At("data", valuesKey(entry))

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
	at := value.Place()
	entry := strings.Trim(underlined(at), `"'`)
	name := filepath.Join(filepath.Dir(at.File), entry[strings.Index(entry, "=")+1:])

	if data, err := files.ReadRegular(d.Input.Tree, name); err == nil && string(data) == value.Text() {
		return helm.File(name, at)
	}

	return layer
}

// underlined returns the text at a place.
func underlined(at finding.Location) string {
	line := []rune(at.Excerpt)
	start := min(max(at.Column-max(at.ExcerptColumn, 1), 0), len(line))

	return string(line[start:min(start+at.Width, len(line))])
}
