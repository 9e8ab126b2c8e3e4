// Package chart renders Helm charts with Helm's own engine, offline and in a
// sandbox, and finds the values that change on the way.
package chart

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/render"
	"github.com/fleetvet/fleetvet/internal/sandbox"
)

// The files of a chart that are read as more than YAML.
const (
	MetadataFile = "Chart.yaml"
	ValuesFile   = "values.yaml"
)

// What "helm template" takes when it is told nothing.
const (
	DefaultReleaseName      = "release-name"
	DefaultReleaseNamespace = "default"
)

const (
	roleMetadata manifest.Role = "helm-chart"
	roleValues   manifest.Role = "helm-values"
)

// Release is what the user would tell Helm.
type Release struct {
	Name, Namespace string
	Values          []*render.Source
	Set             []string
}

// AddValues adds a file of values, as -f does.
func (r *Release) AddValues(file string, data []byte) error {
	source := &render.Source{File: file, Data: data}
	if _, err := loadValues(source); err != nil {
		return err
	}

	r.Values = append(r.Values, source)

	return nil
}

// Validate reports what Helm would refuse on its command line.
func (r *Release) Validate() error {
	if err := chartutil.ValidateReleaseName(cmp.Or(r.Name, DefaultReleaseName)); err != nil {
		return fmt.Errorf("--release-name %q: %w", r.Name, err)
	}

	return r.applySet(map[string]any{})
}

func (r *Release) applySet(values map[string]any) error {
	for _, assignments := range r.Set {
		if err := strvals.ParseInto(assignments, values); err != nil {
			return fmt.Errorf("--set %s: %w", assignments, err)
		}
	}

	return nil
}

// Request asks for one chart.
type Request struct {
	// Path is the chart's folder or archive.
	Path    string
	Release Release
	// Named says that the user asked for this very chart, so it has to render.
	Named bool
	// SharesValues says that other charts read the release's values too, so none may be quoted for this one.
	SharesValues bool
}

// Chart is the outcome of a Request.
type Chart struct {
	render.Result

	request Request
}

var job = sandbox.Job[Request, Chart]{Name: "chart", Work: examine}

func init() { job.Serve() }

// Render renders the chart. Whatever goes wrong becomes the result's Failure.
func Render(ctx context.Context, request Request, limit time.Duration) *Chart {
	chart, err := job.Run(ctx, request, limit)
	if err != nil {
		chart.Failure = &render.Failure{File: request.ownFile(), Reason: err.Error()}
	}

	chart.request = request

	return &chart
}

// ownFile is the file that stands for the chart as a whole.
func (r Request) ownFile() string {
	if info, err := os.Stat(r.Path); err == nil && !info.IsDir() {
		return r.Path
	}

	return filepath.Join(r.Path, MetadataFile)
}

// OwnDocuments returns the documents that are not rendered: the chart's metadata, its values, and its failure.
func (c *Chart) OwnDocuments() []*manifest.Document {
	var docs []*manifest.Document

	for _, source := range c.Sources {
		docs = append(docs, source.Documents(roleValues)...)
	}

	// Helm's loader has reported a file that cannot be read.
	file := filepath.Join(c.request.Path, MetadataFile)
	if data, err := os.ReadFile(file); err == nil {
		for _, doc := range manifest.Read(file, data) {
			if doc.Role != manifest.RoleUnreadable {
				doc.Role = roleMetadata
				render.AnnotateSpellings(doc)
				docs = append(docs, doc)
			}
		}
	}

	switch {
	case c.Failure != nil && c.request.Named:
		docs = append(docs, c.Failure.Document("named chart"))
	case c.Failure != nil:
		docs = append(docs, c.Failure.Document("found chart"))
	case c.Untraced > 0:
		doc := manifest.Placeholder(c.request.ownFile(), 0, render.RoleFailure)
		doc.Annotate("untraced", ast.InternedTerm(c.Untraced))
		docs = append(docs, doc)
	}

	return docs
}

func loadValues(source *render.Source) (map[string]any, error) {
	// This reader's limits come first, since Helm's has fewer.
	if broken := manifest.FirstUnreadable(manifest.Read(source.File, source.Data)); broken != nil {
		return nil, fmt.Errorf("%s:%d: %s", source.File, broken.Line, broken.Reason)
	}

	values, err := loader.LoadValues(bytes.NewReader(source.Data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.File, err)
	}

	return values, nil
}
