package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
)

// HelmRelease follows Flux's helm-controller. It returns nil if there is nothing to deploy.
func HelmRelease(declared gitops.Declaration) *deploy.Node {
	d := declaration{declared}
	r := release{declaration: d, chart: d.At("spec", "chart", "spec"), at: d.At("spec", "chart", "spec", "chart")}

	if ref := d.At("spec", "chartRef"); ref.Exists() {
		from, _ := d.source(ref)
		r.chart, r.at = from.At("spec"), ref
	} else if !r.at.IsText() {
		return nil
	}

	name := r.chart.At("chart")
	if r.chart.At("sourceRef", "kind").Text() == "GitRepository" && name.IsText() {
		r.place = d.find(r.chart.At("sourceRef"), name)
	}

	switch {
	case r.place.IsMissing:
		return gitops.Failed(deploy.Release, d.missing(r.chart.At("sourceRef")), name, "the chart %q is not in the repository", name.Text())
	case r.place.Dir == "":
		return r.remote()
	}

	node := &deploy.Node{Kind: deploy.Release, Root: r.place.Dir, Needs: Needs(declared), Render: r.render}
	for _, file := range r.chart.At("valuesFiles").Items() {
		node.Inputs = append(node.Inputs, d.Resolve(r.place.Root, r.place.Root, rooted(file)))
	}

	return node
}

// release is a HelmRelease with its chart.
type release struct {
	declaration
	// chart is the spec of its template for a HelmChart, or that of the source which its chartRef names. at names that chart.
	chart, at gitops.Field
	place     gitops.Place
}

// remote returns the node of a chart that is not in the repository. Its values are still looked up.
func (r release) remote() *deploy.Node {
	name := cmp.Or(r.chart.At("url").Text(), r.chart.At("chart").Text(), r.at.At("name").Text())
	version := cmp.Or(r.chart.At("ref", "semver").Text(), r.chart.At("ref", "tag").Text(), r.chart.At("version").Text())

	node := r.RemoteRelease(r.at, name, version, r.values)
	counted := node.Render

	node.Needs, node.Render = Needs(r.Declaration), func(ctx context.Context, target *cluster.Target) deploy.Output {
		output := counted(ctx, target)

		for _, entry := range r.At("spec", "valuesFrom").Items() {
			if failed := r.missingKey(entry); failed != nil {
				output.Documents = append(output.Documents, failed.Render(ctx, target).Documents...)
			}
		}

		return output
	}

	return node
}

func (r release) render(ctx context.Context, target *cluster.Target) deploy.Output {
	spec, valuesFiles := r.At("spec"), r.chart.At("valuesFiles")
	packed := r.artifact(ctx, r.chart.At("sourceRef"), r.place.Root)

	layers, failed := r.values()
	if why := packed.lacks(ctx, filepath.Join(r.place.Root, rooted(r.chart.At("chart")))); why != "" {
		failed = gitops.Failed(deploy.Release, document.FailedFluxBuild, r.chart.At("chart"), "%s", why)
	} else if valuesFiles.Items() != nil && !r.IsFile(r.place.Dir) && !r.IsFile(filepath.Join(r.place.Dir, "values.yaml")) {
		failed = gitops.Failed(deploy.Release, document.FailedFluxBuild, valuesFiles, "the chart has no values.yaml for these files to replace")
	}

	if failed != nil {
		return failed.Render(ctx, target)
	}

	namespace := spec.At("targetNamespace")
	if namespace.Text() == "" {
		namespace = r.At("metadata", "namespace")
	}

	output := r.Charts.Render(ctx, target, helm.Deployment{
		Chart: r.Input.Name(r.place.Dir), Scope: r.Scope(), At: r.at.Place(),
		Release: helm.Release{
			Name: r.releaseName(), Namespace: namespace.Known(), Values: layers, FetchesDependencies: true,
			DropsDefaults: valuesFiles.Items() != nil, BuildMetadata: r.buildMetadata(),
			SkipSchema: spec.At("install", "disableSchemaValidation").IsTrue(),
			SkipCRDs:   spec.At("install", "crds").Text() == "Skip" || spec.At("install", "skipCRDs").IsTrue(),
		},
	})

	if output.IsMade {
		output.Nodes = []*deploy.Node{{Render: r.postRender(ctx, target, output).Unit()}}
	}

	for i, part := range output.Nodes {
		output.Nodes[i] = part.Then(func(doc document.Document) document.Document {
			doc.Notes.GitOps.IsPostRendered = !doc.Notes.ChartCRD

			if option := spec.At("install", "serverSideApply"); option.Exists() {
				doc.Notes.Applied.Method = map[bool]document.Method{true: document.ServerSide, false: document.ClientSide}[option.IsTrue()]
			}

			return r.withMetadata(gitops.Apply(doc, r.cluster(), namespace))
		})
	}

	return output
}

// buildMetadata stands for what Flux appends to the chart's version: twelve digits of the commit, and the HelmChart's generation.
func (r release) buildMetadata() string {
	var parts []string
	if r.chart.At("reconcileStrategy").Text() == "Revision" {
		parts = append(parts, "0123456789ab")
	}

	if r.chart.At("valuesFiles").Items() != nil {
		parts = append(parts, "1")
	}

	return strings.Join(parts, ".")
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
