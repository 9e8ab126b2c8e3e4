package gitops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/source/helm"
)

const chartFile = "Chart.yaml"

// planRelease follows Flux's helm-controller: valuesFiles, then each of valuesFrom, then values.
func (r *run) planRelease(one declaration) {
	spec := one.at("spec")
	chart := spec.at("chart", "spec")

	if ref := spec.at("chartRef"); ref.exists() {
		r.leaveOut(remoteChart, ref, "the chart of %s %s is not fetched", ref.at("kind").text(), ref.at("name").text())

		return
	}

	name := chart.at("chart")
	if !name.isText() {
		return
	}

	var place place
	if chart.at("sourceRef", "kind").text() == "GitRepository" {
		place = r.fluxPlace(one, chart.at("sourceRef"), name)
	}

	switch {
	case place.isMissing:
		r.fail(fluxPath, name, "the chart %q is not in the repository", name.text())

		return
	case place.dir == "":
		r.leaveOut(remoteChart, name, "the chart %q is not fetched", name.text())

		return
	}

	layers, isComplete := r.releaseValues(one, place)
	if !isComplete {
		return
	}

	namespace := spec.at("targetNamespace")
	if namespace.text() == "" {
		namespace = one.at("metadata", "namespace")
	}

	hasPostRenderers := len(spec.at("postRenderers").items()) > 0
	if hasPostRenderers {
		r.leaveOut(unsupported, spec.at("postRenderers"), "postRenderers are not applied, so no field is reported as missing")
	}

	r.Charts.Add(helm.Deployment{
		Chart: r.Builder.Name(place.dir), Scope: one.scope(), At: r.near(name),
		Release: helm.Release{
			Name: releaseName(one), Namespace: known(namespace), Values: layers,
			SkipSchema: spec.at("install", "disableSchemaValidation").isTrue(),
			SkipCRDs:   spec.at("install", "crds").text() == "Skip" || spec.at("install", "skipCRDs").isTrue(),
		},
		PostRender: func(_ context.Context, docs []document.Document) source.Batch {
			batch := r.rendered(docs, fluxCluster(one), namespace)

			for i, doc := range batch.Documents {
				if doc.Class == document.Object {
					if batch.Documents[i] = withCommonMetadata(doc, spec.at("commonMetadata")); hasPostRenderers {
						batch.Documents[i].Stage = document.Partial
					}
				}
			}

			return batch
		},
	})
}

// known returns a text, or "" if it is filled in later.
func known(f field) string {
	if f.isPlaceholder() {
		return ""
	}

	return f.text()
}

// releaseName is Flux's default, which it shortens with a hash where Helm would refuse it.
func releaseName(one declaration) string {
	const maxLength, hashLength = 53, 12

	name := known(one.at("metadata", "name"))
	if target := known(one.at("spec", "targetNamespace")); target != "" && name != "" {
		name = target + "-" + name
	}

	if name = cmp.Or(known(one.at("spec", "releaseName")), name); len(name) <= maxLength {
		return name
	}

	return name[:maxLength-hashLength-1] + "-" + fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:hashLength]
}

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

	return append(layers, r.inlineValues(one.at("spec", "values"))...), true
}

// referencedValues returns the layers for an entry of valuesFrom. A Secret's values are never read.
func (r *run) referencedValues(one declaration, ref field) []helm.Layer {
	kind, name, target := ref.at("kind").text(), ref.at("name").text(), ref.at("targetPath").text()

	doc, isFound := r.lookUp(one.cluster, kind, one.doc.Text("metadata", "namespace"), name)
	value := fieldOf(doc).at("data", cmp.Or(ref.at("valuesKey").text(), "values.yaml"))

	switch text := value.text(); {
	case !isFound || kind != "ConfigMap" || !value.isText() || value.isUnknown() || doc.IsFromSOPS():
		return []helm.Layer{helm.Unknown(target, r.near(ref))}
	case target == "":
		return []helm.Layer{helm.Inline(doc, value.path)}
	case ref.at("literal").isTrue():
		return []helm.Layer{helm.Assign(helm.SetLiteral, target+"="+text, value.places()[0])}
	case text != "" && strings.ContainsAny(text[:1], `'"`) && strings.HasSuffix(text, text[:1]):
		return []helm.Layer{helm.Assign(helm.SetString, target+"="+strings.Trim(text, `'"`), value.places()[0])}
	default:
		return []helm.Layer{helm.Assign(helm.Set, target+"="+text, value.places()[0])}
	}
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
