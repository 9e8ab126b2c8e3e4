package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// HelmRelease follows Flux's helm-controller. It returns nil if there is nothing to deploy.
func HelmRelease(declared gitops.Declaration) *deploy.Node {
	d := declaration{declared}
	chart := d.At("spec", "chart", "spec")
	name := chart.At("chart")

	if ref := d.At("spec", "chartRef"); ref.Exists() {
		from, _ := d.source(ref)
		spec := from.At("spec")

		return d.remote(ref, cmp.Or(spec.At("url").Text(), spec.At("chart").Text(), ref.At("name").Text()),
			cmp.Or(spec.At("ref", "semver").Text(), spec.At("ref", "tag").Text(), spec.At("version").Text()))
	}

	if !name.IsText() {
		return nil
	}

	var place gitops.Place
	if chart.At("sourceRef", "kind").Text() == "GitRepository" {
		place = d.find(chart.At("sourceRef"), name)
	}

	switch {
	case place.IsMissing:
		return gitops.Failed(deploy.Release, document.FailedFluxPath, name, "the chart %q is not in the repository", name.Text())
	case place.Dir == "":
		return d.remote(name, name.Text(), chart.At("version").Text())
	}

	node := &deploy.Node{Kind: deploy.Release, Root: place.Dir, Needs: Needs(declared)}
	for _, file := range chart.At("valuesFiles").Items() {
		node.Inputs = append(node.Inputs, d.Resolve(place.Root, place.Root, file.Text()))
	}

	node.Render = func(ctx context.Context, target *cluster.Target) deploy.Output {
		layers, failed := d.values(place)
		if failed != nil {
			return failed.Render(ctx, target)
		}

		return d.render(ctx, target, place, layers)
	}

	return node
}

func (d declaration) remote(at gitops.Field, chart, version string) *deploy.Node {
	node := d.RemoteRelease(at, chart, version, func() ([]helm.Layer, *deploy.Node) { return d.values(gitops.Place{}) })
	if node.InstallsAgones {
		node.Needs = Needs(d.Declaration)
	}

	return node
}

func (d declaration) render(ctx context.Context, target *cluster.Target, place gitops.Place, layers []helm.Layer) deploy.Output {
	spec := d.At("spec")

	namespace := spec.At("targetNamespace")
	if namespace.Text() == "" {
		namespace = d.At("metadata", "namespace")
	}

	var gaps []document.Gap

	if renderers := spec.At("postRenderers"); len(renderers.Items()) > 0 {
		left := d.Gap(finding.Unsupported, renderers, "postRenderers are not applied, so no field is reported as missing")
		gaps = []document.Gap{{Kind: document.MayBeAdded, Unchecked: left}}
	}

	return d.Charts.Render(ctx, target, helm.Deployment{
		Chart: d.Input.Name(place.Dir), Scope: d.Scope(), At: spec.At("chart", "spec", "chart").Place(),
		Release: helm.Release{
			Name: d.releaseName(), Namespace: namespace.Known(), Values: layers, FetchesDependencies: true,
			SkipSchema: spec.At("install", "disableSchemaValidation").IsTrue(),
			SkipCRDs:   spec.At("install", "crds").Text() == "Skip" || spec.At("install", "skipCRDs").IsTrue(),
		},
		PostRender: func(doc document.Document) document.Document {
			if option := spec.At("install", "serverSideApply"); option.Exists() {
				doc.Notes.Applied.Method = map[bool]document.Method{true: document.ServerSide, false: document.ClientSide}[option.IsTrue()]
			}
			return d.withCommonMetadata(gitops.Apply(doc, d.cluster(), namespace)).With(gaps...)
		},
	})
}

// releaseName is Flux's default, which it shortens with a hash where Helm would refuse it.
func (d declaration) releaseName() string {
	const maxLength, hashLength = 53, 12

	name := d.At("metadata", "name").Known()
	if target := d.At("spec", "targetNamespace").Known(); target != "" && name != "" {
		name = target + "-" + name
	}

	if name = cmp.Or(d.At("spec", "releaseName").Known(), name); len(name) <= maxLength {
		return name
	}

	return name[:maxLength-hashLength-1] + "-" + fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:hashLength]
}
