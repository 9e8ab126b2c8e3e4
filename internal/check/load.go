package check

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/discover"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// SourceOptions say how the input is built.
type SourceOptions struct {
	Helm helm.Flags
	// Store has the remote charts and bases. Without one, none is checked.
	Store *remote.Store
	// RenderTime is the processor time for one render of a chart or a package. 0 means the default.
	RenderTime time.Duration
	// NoBuild checks files as they are written, and runs no kustomize, Flux or Argo CD.
	NoBuild bool
	// BuildsNamed builds a named kustomization by itself, even if an overlay includes it.
	BuildsNamed bool
	// ParsesAnyName reads a named file as YAML or JSON even if conftest would take its name for another format.
	ParsesAnyName bool
}

// find builds the graph of what the input deploys.
func (o Options) find(ctx context.Context, target *cluster.Target) (*discover.Graph, error) {
	input := o.Input
	if input.Ignores == nil {
		input.Ignores = o.ignorer()
	}

	input.MaxDocumentSize = cmp.Or(input.MaxDocumentSize, yamlread.MaxDocumentSize)
	hasRego := o.Policies.Rego != nil

	return discover.Find(ctx, discover.Options{
		Input: input, Helm: o.Sources.Helm, Environments: o.Config.Environments,
		Store: o.Sources.Store, LocalSources: o.Config.Sources,
		Sandbox: sandbox.Terms{Limit: cmp.Or(o.Sources.RenderTime, valuetrace.DefaultTimeLimit), Abort: o.abort, Memo: o.memo, Seed: o.seed},
		NoBuild: o.Sources.NoBuild || o.PoliciesOnly && hasRego, BuildsNamed: o.Sources.BuildsNamed,
		ForPolicies: hasRego, ParsesAnyName: o.Sources.ParsesAnyName,
	}, target)
}

// ignorer returns the test for the paths that a walk leaves out: those that the configuration ignores,
// the base, the cache, and the cluster's own objects unless they are named as input.
func (o Options) ignorer() func(path string) bool {
	absolute := func(path string) string {
		// Without a working directory, the walk itself fails.
		name, _ := o.Input.Tree.Abs(path)

		return name
	}

	others := map[string]bool{}
	for _, path := range o.Config.Cluster {
		others[absolute(path)] = true
	}

	for _, path := range o.Input.Paths {
		delete(others, absolute(path))
	}

	if o.Base != nil && o.Base.Dir != "" {
		others[absolute(o.Base.Dir)] = true
	}

	// Some CI systems keep the cache in the checkout.
	if store := o.Sources.Store; store != nil && store.Root() != "" {
		others[store.Root()] = true
	}

	return func(path string) bool {
		return !files.IsFetched(path) && (len(others) > 0 && others[absolute(path)] || o.Config.Ignores(path))
	}
}

// Loaded holds, as one output and in order, the documents that Run would check.
type Loaded struct {
	deploy.Output

	// Target is what it would check them for.
	Target *cluster.Target
	// Absent says which sources the servers do not have, and Undownloaded which could not be fetched.
	Absent, Undownloaded error
}

// Load finds and renders what the input deploys, and checks nothing.
func Load(ctx context.Context, options Options) (Loaded, error) {
	ctx, options.abort = context.WithCancelCause(ctx)
	defer options.abort(nil)

	// With one worker, the order of the documents and files is fixed.
	options.Workers = 1
	r := newRun(options)

	configured, err := options.configuredTarget(ctx)
	if err == nil {
		err = r.prepare(ctx, configured)
	}

	if err != nil {
		return Loaded{}, cmp.Or(context.Cause(ctx), err)
	}

	var all deploy.Output

	for _, node := range r.nodes {
		output := loadAll(ctx, r.target, node)
		all.Files, all.Documents = append(all.Files, output.Files...), append(all.Documents, output.Documents...)

		for _, doc := range output.Documents {
			output.Unchecked = append(output.Unchecked, doc.Unchecked()...)
		}

		all.Unchecked = append(all.Unchecked, r.gapsWithin(node.Scope, node.Asked, output.Unchecked)...)
	}

	slices.SortStableFunc(all.Documents, document.Compare)

	return Loaded{Output: all, Target: r.target, Absent: r.missed(true), Undownloaded: r.missed(false)}, context.Cause(ctx)
}

func loadAll(ctx context.Context, target *cluster.Target, nodes ...*deploy.Node) deploy.Output {
	return deploy.Output{Nodes: nodes}.Flatten(ctx, target, func(*deploy.Node) bool { return true })
}
