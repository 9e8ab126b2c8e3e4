package helm

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// The files of a chart that are read as more than YAML.
const (
	metadataFile = "Chart.yaml"
	valuesFile   = "values.yaml"
)

var (
	unrendered    = finding.Reason{ID: "unrendered-chart", Noun: "chart{s} that did not render"}
	unvendored    = finding.Reason{ID: "missing-dependencies", Noun: "chart{s} with missing dependencies", Advice: "run helm dependency build"}
	unknownValues = finding.Reason{ID: "unknown-values", Noun: "source{s} of chart values outside the input"}
)

// Request asks for one chart.
type Request struct {
	Tree files.Tree
	// Path is the chart's directory or archive.
	Path    string
	Release Release
	// Named says that the user asked for this very chart, or deploys it, so it has to render.
	Named bool
	// Outside says that the input only deploys the chart, or names a file of it, so no walk meets its crds/.
	Outside bool
	// SharesValues says that other charts read the release's files of values too, so none may be quoted for this one.
	SharesValues bool
}

// Chart is the outcome of a Request.
type Chart struct {
	valuetrace.Result

	// NeedsCluster says that the Failure comes from a lookup, which finds nothing offline.
	NeedsCluster bool
	// LacksDependencies says that the Failure comes from a dependency that is not in charts/.
	LacksDependencies bool
	// Refused is the path of the value that the schema refuses, if that is the Failure.
	Refused fieldpath.Path
	// Problems are what "helm install" would meet, though the chart renders.
	Problems []Problem
	// CRDVersions are the API versions that the chart's crds/ add before it is rendered.
	CRDVersions []string

	task  task
	limit sandbox.Terms
}

// task is what the sandbox's child is told.
type task struct {
	Request
	// The cluster runs a release from Kubernetes to Latest.
	Kubernetes, Latest cluster.Version
	APIVersions        []string
	Question           valuetrace.Question
}

var (
	renderJob = sandbox.Job[task, Chart]{Name: "chart", Work: renderAndTrace}
	answerJob = sandbox.Job[task, valuetrace.Answer]{Name: "chart-question", Work: answer}
)

func init() {
	renderJob.Serve()
	answerJob.Serve()
}

// Render renders the chart for a cluster. Whatever goes wrong becomes the result's Failure.
func Render(ctx context.Context, request Request, target *cluster.Target, limit sandbox.Terms) *Chart {
	work := task{
		Request: request, Kubernetes: target.Kubernetes, Latest: target.LatestKubernetes(),
		APIVersions: slices.Concat(target.APIVersions(), request.Release.APIVersions),
	}

	chart, err := renderJob.Run(ctx, work, limit)
	if err != nil {
		chart.Failure = &valuetrace.Failure{File: request.ownFile(), Reason: err.Error()}
	}

	work.APIVersions = append(work.APIVersions, chart.CRDVersions...)
	chart.task, chart.limit = work, limit

	return &chart
}

// ownFile is the file that stands for the chart as a whole.
func (r Request) ownFile() string {
	if files.IsRegular(r.Tree, r.Path) {
		return r.Path
	}

	return filepath.Join(r.Path, metadataFile)
}

// layer returns the layer of the release that a source holds, and false for a chart's own file.
func (c *Chart) layer(source int) (Layer, bool) {
	layers := c.task.Release.Values
	if i := source - len(c.Sources) + len(layers); i >= 0 {
		return layers[i], true
	}

	return Layer{}, false
}

// batch returns all that is to be checked of the chart under a deployment.
func (c *Chart) batch(ctx context.Context, input deploy.Input, deployment Deployment) deploy.Batch {
	rendering := c.rendering(ctx, deployment)

	for _, layer := range c.task.Release.Values {
		if layer.Kind == unknownLayer {
			rendering.IsUnknown = c.isUnknown
			c.Unchecked = append(c.Unchecked, finding.Unchecked{
				Reason: unknownValues, At: layer.At, Message: "these values are not in the input, so what depends on them is not checked",
			})
		}
	}

	var secrets map[string][]string
	if c.Failure != nil {
		secrets = rendering.Explain(input.Tree)
	}

	own := c.ownDocuments(rendering)

	switch {
	case c.LacksDependencies && (!c.task.Named || c.task.Release.FetchesDependencies):
		// Few repositories commit their dependencies, so this is no mistake.
		c.Unchecked = append(c.Unchecked, c.Failure.Unchecked(unvendored))
	case c.Failure != nil:
		c.Unchecked = append(c.Unchecked, c.Failure.Unchecked(unrendered))

		// The missing values may be just what the chart lacks.
		if rendering.IsUnknown == nil && !c.failsOnlyBare() {
			own = append(own, c.failureDocument(rendering))
		}
	}

	batch := rendering.Batch(input, c.task.ownFile(), own)
	if batch.Secrets = secrets; deployment.PostRender == nil || c.Failure != nil {
		return batch
	}

	outputs := batch.More
	batch.More = []deploy.Unit{func(ctx context.Context, target *cluster.Target) deploy.Batch {
		return deployment.PostRender(ctx, documentsOf(ctx, target, outputs))
	}}

	return batch
}

func documentsOf(ctx context.Context, target *cluster.Target, units []deploy.Unit) []document.Document {
	var docs []document.Document

	for _, unit := range units {
		batch := unit(ctx, target)
		docs = slices.Concat(docs, batch.Documents, documentsOf(ctx, target, batch.More))
	}

	return docs
}

func (c *Chart) rendering(ctx context.Context, deployment Deployment) *templated.Rendering {
	rendering := &templated.Rendering{
		Result: &c.Result, Scope: cmp.Or(deployment.Scope, c.task.Path), DeclaredAt: deployment.At, Limit: c.limit.Limit,
		Origins: map[int]document.Origin{}, AwaitsValues: c.isBare(),
		Ask: func(question valuetrace.Question) (valuetrace.Answer, error) {
			work := c.task
			work.Question = question

			return answerJob.Run(ctx, work, c.limit)
		},
		MayEdit: func(source int) bool {
			layer, isLayer := c.layer(source)

			return files.IsRegular(c.task.Tree, c.Sources[source].File) && (!isLayer || layer.Kind == fileLayer && !c.task.SharesValues)
		},
	}

	if c.isBare() && cmp.Or(c.task.Release.Name, DefaultReleaseName) == DefaultReleaseName {
		rendering.MadeUpName = DefaultReleaseName
	}

	if !c.task.Release.TemplateOnly {
		rendering.InstalledBy = "helm"
	}

	for i := range c.Sources {
		if layer, isLayer := c.layer(i); isLayer && layer.Kind != fileLayer {
			rendering.Origins[i] = templated.Placed{Name: deployment.Scope, Places: layer.locator(c.task.Tree, c.task.ownFile())}
		} else {
			rendering.Origins[i] = templated.Placed{Name: deployment.Scope, Places: document.Written{}.Locate}
		}
	}

	return rendering
}

// isUnknown reports whether a later layer of unknown values can replace a source's value.
func (c *Chart) isUnknown(source int, path fieldpath.Path) bool {
	for i := source + 1; i < len(c.Sources); i++ {
		if layer, _ := c.layer(i); layer.Kind == unknownLayer && layer.maySet(path) {
			return true
		}
	}

	return false
}

// ownDocuments returns the documents that are not rendered: the chart's metadata, its values, and its problems.
func (c *Chart) ownDocuments(rendering *templated.Rendering) []document.Document {
	var docs []document.Document

	for i, values := range c.Sources {
		if rendering.IsUnknown != nil {
			values.Alterations = slices.DeleteFunc(values.Alterations, func(a document.Alteration) bool { return c.isUnknown(i, a.Path) })
		}

		// Inline values are a part of another document, which is checked as such.
		if layer, isLayer := c.layer(i); !isLayer || layer.Kind == fileLayer || len(values.Alterations) > 0 {
			values.File = cmp.Or(values.File, c.task.ownFile())
			docs = append(docs, rendering.SourceDocuments(i, document.HelmValues)...)
		}
	}

	for _, doc := range document.Peek(c.task.Tree, filepath.Join(c.task.Path, metadataFile)) {
		// Helm's loader has reported a file that cannot be read.
		if doc.Class != document.Unreadable {
			doc.Origin = templated.Placed{Name: rendering.Scope, Places: document.Written{}.Locate}
			docs = append(docs, valuetrace.WithSpellings(doc.As(document.HelmChart)))
		}
	}

	for _, problem := range c.Problems {
		docs = append(docs, rendering.Failed(problem.Of, problem.Reason, problem.Path, problem.place(c.task.Tree)))
	}

	if c.Untraced > 0 {
		docs = append(docs, document.NewRenderFailure(c.task.ownFile(), 0, document.Notes{Untraced: c.Untraced}))
	}

	return docs
}

// failureDocument blames a value that the schema refuses on the layer that sets it.
func (c *Chart) failureDocument(rendering *templated.Rendering) document.Document {
	of := "found chart"

	switch {
	case c.NeedsCluster:
		of = "lookup"
	case c.task.Named:
		of = "named chart"
	}

	for i := range slices.Backward(c.Sources) {
		layer, isLayer := c.layer(i)
		if len(c.Refused) == 0 || !isLayer && c.Sources[i].File != filepath.Join(c.task.Path, valuesFile) {
			continue
		}

		for _, doc := range slices.Backward(rendering.SourceDocuments(i, document.HelmValues)) {
			if path, isSet := pathIn(doc.Value, c.Refused); isSet {
				return rendering.Failed(of, c.Failure.Reason, layer.fieldOf(path), doc.Origin.Locate(doc, path, document.KeyPart)...)
			}
		}
	}

	return rendering.Failed(of, c.Failure.Reason, nil, c.Failure.Location(c.task.Tree))
}
