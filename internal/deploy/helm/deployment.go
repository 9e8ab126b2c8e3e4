// Package helm renders charts with Helm's own engine, offline and in the sandbox, and finds the values that change on the way.
package helm

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Owned are the names, directly inside a chart, that are checked by rendering it.
var Owned = []string{"templates", "charts", metadataFile, valuesFile, "values.schema.json", "requirements.yaml"}

// IsChart reports whether a directory is one.
func IsChart(fsys fs.FS, dir string) bool {
	return files.IsRegular(fsys, filepath.Join(dir, metadataFile))
}

// Renderer holds what all the releases of a run share.
type Renderer struct {
	Input   *deploy.Input
	Sandbox sandbox.Terms
	// APIVersions are those of the command line.
	APIVersions []string
	Sharing     *Sharing
	// Found, if set, holds for each release, since a chart that was only found declares them.
	Found *Found
}

// Deployment is one release of a chart.
type Deployment struct {
	// Chart is the chart's directory or archive, named as in the input's tree.
	Chart string
	// Scope names the deployment in findings, and At finds where it is declared, which may replay a build. Both are zero for a chart by itself.
	Scope   string
	At      func() finding.Location
	Release Release
	// Found is set for a chart that was only found, so that nothing says which values it gets.
	Found *Found
	// PrintsCRDs makes the files in crds/ a part of the output, even where the walk meets them.
	PrintsCRDs bool
	// PostRender, if set, does to each rendered document what the deploying tool does.
	PostRender func(document.Document) document.Document
}

// Found holds the guesses about a chart that is rendered with its defaults.
type Found struct {
	// IsBlank reports whether a default is left for the user to fill in.
	IsBlank func(ast.Value) bool
	// NeedsValues says that the chart is never installed with its defaults alone.
	NeedsValues bool
}

// Render returns all that is to be checked of a release.
func (r Renderer) Render(ctx context.Context, target *cluster.Target, deployment Deployment) deploy.Output {
	deployment.Release.APIVersions = slices.Concat(deployment.Release.APIVersions, r.APIVersions)
	request := Request{Tree: r.Input.Tree, Path: deployment.Chart, Release: deployment.Release, Outside: deployment.PrintsCRDs || !r.Input.Covers(deployment.Chart)}
	deployment.Found = cmp.Or(deployment.Found, r.Found)
	request.IsOwn = isAskedAbout(r.Input, deployment.Chart)
	c, misses := r.renderFetching(ctx, target, request, cmp.Or(deployment.Scope, deployment.Chart))
	rendering := c.rendering(ctx, deployment)
	rendering.Explain()

	own := c.ownDocuments(rendering, r.Sharing)
	r.Sharing.share(c)

	failed := slices.DeleteFunc(slices.Clone(misses), func(miss deploy.Miss) bool { return miss.Reason != finding.DownloadFailed })

	switch {
	case len(failed) > 0:
		for _, miss := range failed {
			if miss.IsAbsent {
				own = append(own, rendering.Failed(document.Failure{Of: document.FailedChart, Reason: miss.Message}, miss.At))
			} else {
				c.Unchecked = append(c.Unchecked, miss.Unchecked)
			}
		}
	case c.Missing != nil && (deployment.Found != nil || deployment.Release.FetchesDependencies):
		// Few repositories commit their dependencies, so this is no mistake.
		left := c.Failure.Unchecked(finding.MissingDependencies)
		left.IsFetchable = slices.ContainsFunc(misses, func(miss deploy.Miss) bool { return miss.IsFetchable })
		c.Unchecked = append(c.Unchecked, left)
	case c.Failure != nil:
		c.Unchecked, own = append(c.Unchecked, c.Failure.Unchecked(finding.NotBuilt)), append(own, c.failureDocument(rendering, deployment.Found))
	}

	for _, condition := range c.TextConditions {
		if source, doc, path := c.valueAt(rendering, condition); path != nil && !c.isUnknown(source, path) {
			layer, _ := c.layer(source)
			failure := document.Failure{Of: document.FailedCondition, Path: layer.fieldOf(path), Reason: condition.String() + ` is the text "false", which Helm ignores as a condition`}
			own = append(own, rendering.Failed(failure, doc.Origin.Locate(doc, path, document.ValuePart)...))
		}
	}

	output := rendering.Output(r.Input, own)
	output.Installs, output.TakesCRDs = install.OfChart(own), map[string]bool{deployment.Chart: !deployment.Release.SkipCRDs}

	for i, part := range output.Nodes {
		if deployment.PostRender != nil {
			output.Nodes[i] = part.Then(deployment.PostRender)
		}
	}

	return output
}

// failureDocument tells the rules why a chart did not render. It has a gap if values that we were not shown could mend that.
func (c *Chart) failureDocument(rendering *templated.Rendering, found *Found) document.Document {
	failure, places := document.Failure{Of: cmp.Or(c.Failure.Of, document.FailedChart), Reason: c.Failure.Reason}, []finding.Location{c.Failure.Location(c.task.Tree)}
	mayBeMended := !c.Failure.IsCertain && c.mayLackValue(found != nil)

	// A value that the schema refuses is blamed on the layer that sets it.
	if source, doc, path := c.valueAt(rendering, c.Refused); path != nil {
		layer, isLayer := c.layer(source)
		failure.Path, places = layer.fieldOf(path), doc.Origin.Locate(doc, path, document.KeyPart)

		// Of a found chart, more values may replace a default or a blank, and add what a map lacks.
		value := path.In(doc.Value).Value
		_, isMap := value.(ast.Object)
		isOpen := found != nil && (!isLayer || found.IsBlank(value) || isMap && strings.Contains(failure.Reason, "missing propert"))
		mayBeMended = isOpen || c.isUnknown(source, path)
	}

	var gap *finding.Unchecked

	switch {
	case failure.Of == document.FailedLookup && c.task.Release.TemplateOnly:
		failure.Of, failure.Reason = document.FailedChart, "lookup finds nothing under Argo CD: "+failure.Reason
	case failure.Of == document.FailedLookup, !mayBeMended:
	case found != nil && (c.Failure.AsksForValues || found.NeedsValues):
		gap = new(c.Failure.Unchecked(finding.NotBuilt))
	case found != nil:
		failure.Of = document.FailedDefaults
	default:
		gap = rendering.Unknown
	}

	doc := rendering.Failed(failure, places...)
	if gap != nil {
		return doc.WithUnknown(*gap, nil)
	}

	return doc
}

// valueAt finds a value in the last source that sets it. The path is nil if there is none.
func (c *Chart) valueAt(rendering *templated.Rendering, pointer fieldpath.Path) (source int, doc document.Document, path fieldpath.Path) {
	for i := range slices.Backward(c.Sources) {
		if _, isLayer := c.layer(i); len(pointer) == 0 || !isLayer && c.Sources[i].File != filepath.Join(c.task.Path, valuesFile) {
			continue
		}

		for _, doc := range slices.Backward(rendering.SourceDocuments(i, document.HelmValues)) {
			if path, isSet := pathIn(doc.Value, pointer); isSet {
				return i, doc, path
			}
		}
	}

	return 0, doc, nil
}

// nilPointer matches a failure to read below a field that is not there.
var nilPointer = regexp.MustCompile(`^at <\$?\.(Values|Release|Chart|Capabilities)\.(\w+)[\w.]*>: nil pointer`)

// mayLackValue is false if the failure names a field that no value can set, or none of those that are unknown.
func (c *Chart) mayLackValue(areAllUnknown bool) bool {
	match := nilPointer.FindStringSubmatch(c.Failure.Reason)
	isInSubchart := !files.IsWithin(filepath.Join(c.task.Path, "templates"), c.Failure.File)

	return match == nil || match[1] == "Values" && (areAllUnknown || isInSubchart || c.isUnknown(-1, fieldpath.New(match[2])))
}
