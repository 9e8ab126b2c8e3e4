package helm

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fleetvet/fleetvet/internal/cluster"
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

// Request asks for one chart.
type Request struct {
	Tree files.Tree
	// Path is the chart's directory or archive.
	Path    string
	Release Release
	// Outside says that the input only deploys the chart, or names a file of it, so no walk meets its crds/.
	Outside bool
	// IsOwn says that the user asks about the chart itself, and not only about a release of it.
	IsOwn bool
	// Fetched holds the directories of remote dependencies, by their sources.
	Fetched map[string]string
}

// Chart is the outcome of a Request.
type Chart struct {
	valuetrace.Result

	// Missing are the dependencies that are not in charts/, if that is the Failure.
	Missing []Dependency
	// FailedLayer is the index of the layer that cannot be loaded, if that is the Failure.
	FailedLayer *int
	// Refused is the path of the value that the schema refuses, if that is the Failure.
	Refused fieldpath.Path
	// TextConditions are the paths of the conditions that leave a subchart on, because they are the text "false".
	TextConditions []fieldpath.Path
	// CRDVersions are the API versions that the chart's crds/ add before it is rendered, and the custom ones that it demands.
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
	// Question, if set, is all that is asked.
	Question *valuetrace.Question
}

var job = sandbox.NewPool(sandbox.Job[task, Chart]{Name: "chart", Work: renderAndTrace})

func init() { job.Serve() }

// Render renders the chart for a cluster. Whatever goes wrong becomes the result's Failure.
func Render(ctx context.Context, request Request, target *cluster.Target, limit sandbox.Terms) *Chart {
	work := task{
		Request: request, Kubernetes: target.Kubernetes, Latest: target.LatestKubernetes(),
		APIVersions: slices.Concat(target.APIVersions(), request.Release.APIVersions),
	}

	chart, err := job.Run(ctx, work, limit)
	if err != nil {
		chart.Failure = &valuetrace.Failure{File: request.ownFile(), Reason: err.Error()}
	}

	if chart.FailedLayer != nil {
		at := request.Release.Values[*chart.FailedLayer].place()
		chart.Failure.File, chart.Failure.Line = cmp.Or(at.File, chart.Failure.File), at.Line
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

func (c *Chart) rendering(ctx context.Context, deployment Deployment) *templated.Rendering {
	printed := sync.OnceValue(c.printedKinds)
	rendering := &templated.Rendering{
		Result: &c.Result, Tree: c.task.Tree, Root: c.task.ownFile(), Scope: cmp.Or(deployment.Scope, c.task.Path), DeclaredAt: deployment.At, Limit: c.limit.Limit,
		IsUnknown: c.isUnknown,
		Ask: func(question valuetrace.Question) (valuetrace.Answer, error) {
			work := c.task
			work.Question = &question
			answered, err := job.Run(ctx, work, c.limit)

			return answered.Answer, err
		},
		OriginOf: func(source int) document.Origin {
			if layer, isLayer := c.layer(source); isLayer {
				return layer.origin(c.task.Request, deployment.Scope)
			}

			return document.Written{In: deployment.Scope}
		},
		Complete: func(doc document.Document) document.Document {
			if !c.task.Release.TemplateOnly {
				doc.Notes.Applied.Tool = document.Helm
				doc.Notes.CRDInTemplates = strings.Contains(doc.Ref().Group, ".") && printed()[doc.Ref().GroupKind]
			}

			return doc
		},
		MayEdit: func(source int) bool {
			layer, isLayer := c.layer(source)

			return files.IsRegular(c.task.Tree, c.Sources[source].File) && (!isLayer || layer.Kind == fileLayer)
		},
	}

	for _, layer := range c.task.Release.Values {
		if layer.Kind == unknownLayer {
			rendering.Unknown, c.Unchecked = cmp.Or(rendering.Unknown, &layer.gap), append(c.Unchecked, layer.gap)
		}
	}

	if found := deployment.Found; found != nil {
		if rendering.IsBlank = found.IsBlank; cmp.Or(c.task.Release.Name, DefaultReleaseName) == DefaultReleaseName {
			rendering.MadeUpName = DefaultReleaseName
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

// ownDocuments returns the documents that are not rendered: the chart's metadata and its values.
func (c *Chart) ownDocuments(rendering *templated.Rendering, sharing *Sharing) []document.Document {
	var docs []document.Document

	for i, values := range c.Sources {
		// Inline values are a part of another document, which is checked as such.
		if layer, isLayer := c.layer(i); !isLayer || layer.Kind == fileLayer || len(values.Alterations)+len(values.Unread) > 0 {
			values.File = cmp.Or(values.File, c.task.ownFile())
			for _, doc := range rendering.SourceDocuments(i, document.HelmValues) {
				for _, altered := range doc.Notes.Alterations {
					if c.isUnknown(i, altered.Path) {
						doc = doc.WithUnknown(*rendering.Unknown, altered.Path)
					}
				}

				doc.Notes.Unrendered = c.Missing != nil
				docs = append(docs, c.withUnread(doc, values.Unread, sharing))
			}
		}
	}

	for _, doc := range document.Peek(c.task.Tree, filepath.Join(c.task.Path, metadataFile)) {
		// Helm's loader has reported a file that cannot be read.
		if doc.Class != document.Unreadable {
			doc.Origin = document.Written{In: rendering.Scope}
			docs = append(docs, valuetrace.WithSpellings(doc.As(document.HelmChart)))
		}
	}

	if c.Untraced > 0 {
		docs = append(docs, document.NewRemark(document.Notes{Untraced: c.Untraced}, "", finding.Location{File: c.task.ownFile()}))
	}

	return docs
}
