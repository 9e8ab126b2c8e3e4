package flux

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// HelmRelease follows Flux's helm-controller. It returns nil if there is nothing to deploy.
func HelmRelease(ctx context.Context, declared gitops.Declaration) *deploy.Node {
	d := declaration{declared}
	r := release{declaration: d, chart: d.At("spec", "chart", "spec"), at: d.At("spec", "chart", "spec", "chart")}
	r.from = r.chart.At("sourceRef")

	if ref := d.At("spec", "chartRef"); ref.Exists() {
		r.chart, r.at, r.from = gitops.Field{}, ref, ref

		if chart, isGiven := d.source(ref); isGiven && ref.At("kind").Text() == "HelmChart" {
			r.chart, r.from = chart.At("spec"), chart.At("spec", "sourceRef")
		}
	} else if !r.at.IsText() {
		return nil
	}

	name := r.chart.At("chart")
	if r.isInGit() && name.IsText() {
		r.place = d.find(r.from, name)
	}

	switch {
	case r.place.IsMissing:
		return gitops.Failed(deploy.Release, d.missing(r.from), name, "the chart %q is not in the repository", name.Text())
	case r.place.Dir != "":
		return r.node()
	}

	node := d.Fetched(ctx, gitops.Remote{
		Kind: deploy.Release, At: r.at, Of: document.FailedFluxBuild, Plan: r.fetched, Without: r.unrendered,
		Source: func() (remote.Source, string) { return d.remote(r.from, r.chart) },
	})

	chart, _ := r.wanted()
	node.Needs, node.InstallsAgones = Needs(declared), install.IsAgones(chart)

	if r.isInGit() || r.from.Doc.Kind() == "HelmChart" {
		node.Needs = append(node.Needs, refOf(r.from))
	}

	return node
}

// release is a HelmRelease with its chart.
type release struct {
	declaration
	// chart is the spec of a HelmChart or of the template for one, and does not exist for an OCIRepository.
	// from refers to the chart's source, and at names the chart.
	chart, from, at gitops.Field
	place           gitops.Place
}

func (r release) isInGit() bool { return r.from.At("kind").Text() == "GitRepository" }

func (r release) node() *deploy.Node {
	node := &deploy.Node{Kind: deploy.Release, Root: r.place.Dir, Needs: Needs(r.Declaration), Render: r.render}
	for _, file := range r.chart.At("valuesFiles").Items() {
		node.Inputs = append(node.Inputs, r.Resolve(r.place.Root, r.place.Root, rooted(file)))
	}

	return node
}

// fetched returns the node for a copy of the chart, or of the git repository that holds it.
func (r release) fetched(_ context.Context, copied string) *deploy.Node {
	name := r.chart.At("chart")

	if r.place = (gitops.Place{Root: copied, Dir: copied}); r.isInGit() {
		r.place = r.In(copied, rooted(name))
	}

	switch {
	case r.place.IsMissing:
		return gitops.Failed(deploy.Release, document.FailedFluxBuild, name, "the chart %q is not in GitRepository %s", name.Text(), r.from.At("name").Text())
	case r.place.Dir == "":
		return r.LeftOut(deploy.Release, finding.RemoteChart, r.at, "the chart %q may be in a submodule", name.Text())
	default:
		return r.node()
	}
}

// wanted returns the name or the URL of the chart, and its version, as they are written.
func (r release) wanted() (chart, version string) {
	if r.chart.Exists() {
		return r.chart.At("chart").Text(), r.chart.At("version").Text()
	}

	from, _ := r.source(r.from)

	return cmp.Or(from.At("spec", "url").Text(), r.from.At("name").Text()), cmp.Or(from.At("spec", "ref", "semver").Text(), from.At("spec", "ref", "tag").Text())
}

// unrendered looks up the values of a chart that is not fetched.
func (r release) unrendered(ctx context.Context, target *cluster.Target) deploy.Output {
	chart, version := r.wanted()
	layers, failed := r.values()
	output := r.Unrendered(chart, version, layers, failed == nil)

	for _, entry := range r.At("spec", "valuesFrom").Items() {
		if failed := r.missingKey(entry); failed != nil {
			output.Documents = append(output.Documents, failed.Render(ctx, target).Documents...)
		}
	}

	return output
}

func (r release) render(ctx context.Context, target *cluster.Target) deploy.Output {
	spec, valuesFiles := r.At("spec"), r.chart.At("valuesFiles")
	packed := r.artifact(ctx, r.from, r.place.Root)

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
		Chart: r.Input.Name(r.place.Dir), Scope: r.Scope(), At: r.at.Place,
		Release: helm.Release{
			Name: r.releaseName(), Namespace: namespace.Known(), Values: layers, FetchesDependencies: true, SeesCluster: true,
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
			doc.Notes.Applied.Heals = spec.At("driftDetection", "mode").Text() == "enabled" && !spec.At("driftDetection", "ignore").Exists()

			if option := spec.At("install", "serverSideApply"); option.Exists() {
				doc.Notes.Applied.Method = map[bool]document.Method{true: document.ServerSide, false: document.ClientSide}[option.IsTrue()]
			}

			return r.withMetadata(gitops.Apply(doc, r.cluster(), namespace))
		})
	}

	return output
}

// buildMetadata stands for what Flux appends to the chart's version: twelve digits of the commit or the digest, and the HelmChart's generation.
func (r release) buildMetadata() string {
	var parts []string

	if r.chart.At("reconcileStrategy").Text() == "Revision" && r.isInGit() || r.from.At("kind").Text() == "OCIRepository" {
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
