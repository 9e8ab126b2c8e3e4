package gitops

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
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
			Name: releaseName(one), Namespace: known(namespace), Values: layers, FetchesDependencies: true,
			SkipSchema: spec.at("install", "disableSchemaValidation").isTrue(),
			SkipCRDs:   spec.at("install", "crds").text() == "Skip" || spec.at("install", "skipCRDs").isTrue(),
		},
		PostRender: func(_ context.Context, docs []document.Document) deploy.Batch {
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
