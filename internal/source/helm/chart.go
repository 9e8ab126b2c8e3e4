package helm

import (
	"context"
	"path/filepath"
	"time"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/source/sandbox"
	"github.com/fleetvet/fleetvet/internal/source/valuetrace"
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
	// Named says that the user asked for this very chart, so it has to render.
	Named bool
	// SharesValues says that other charts read the release's values too, so none may be quoted for this one.
	SharesValues bool
}

// Chart is the outcome of a Request.
type Chart struct {
	valuetrace.Result

	request Request
}

// task is what the sandbox's child is told.
type task struct {
	Request
	Kubernetes cluster.Version
}

var job = sandbox.Job[task, Chart]{Name: "chart", Work: renderAndTrace}

func init() { job.Serve() }

// Render renders the chart for a cluster. Whatever goes wrong becomes the result's Failure.
func Render(ctx context.Context, request Request, target *cluster.Target, limit time.Duration) *Chart {
	chart, err := job.Run(ctx, task{Request: request, Kubernetes: target.Kubernetes}, limit)
	if err != nil {
		chart.Failure = &valuetrace.Failure{File: request.ownFile(), Reason: err.Error()}
	}

	chart.request = request

	return &chart
}

// ownFile is the file that stands for the chart as a whole.
func (r Request) ownFile() string {
	if files.IsRegular(r.Tree, r.Path) {
		return r.Path
	}

	return filepath.Join(r.Path, metadataFile)
}

// ownDocuments returns the documents that are not rendered: the chart's metadata, its values, and its failure.
func (c *Chart) ownDocuments() []document.Document {
	var docs []document.Document
	for i, values := range c.Sources {
		if layer := i - len(c.Sources) + len(c.request.Release.Values); layer < 0 || c.request.Release.Values[layer].Kind == fileLayer {
			docs = append(docs, values.Documents(document.HelmValues)...)
		}
	}

	for _, doc := range document.Peek(c.request.Tree, filepath.Join(c.request.Path, metadataFile)) {
		// Helm's loader has reported a file that cannot be read.
		if doc.Class != document.Unreadable {
			docs = append(docs, valuetrace.WithSpellings(doc.As(document.HelmChart)))
		}
	}

	switch {
	case c.Failure != nil && c.request.Named:
		docs = append(docs, c.Failure.Document("named chart"))
	case c.Failure != nil:
		docs = append(docs, c.Failure.Document("found chart"))
	case c.Untraced > 0:
		docs = append(docs, document.NewRenderFailure(c.request.ownFile(), 0, document.Notes{Untraced: c.Untraced}))
	}

	return docs
}
