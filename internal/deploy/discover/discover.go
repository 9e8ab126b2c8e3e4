// Package discover builds the graph of what the input deploys. It walks the paths, follows Flux's and Argo CD's
// objects from their roots, and then takes what nothing declares. Every guess about a file is in guesses.go.
package discover

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/deploy/helm"
	"github.com/fleetvet/fleetvet/internal/deploy/kudo"
	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// Options say what to look at, and how to render it.
type Options struct {
	Input deploy.Input
	Helm  helm.Flags
	// Environments are those of the configuration. They count for the charts in the input.
	Environments []config.Environment
	// Store has the remote sources, and LocalSources the local folders that stand for some.
	Store        *remote.Store
	LocalSources []config.Source
	Sandbox      sandbox.Terms
	// NoBuild checks files as they are written, and runs no kustomize, Flux or Argo CD.
	NoBuild bool
	// BuildsNamed builds a named kustomization by itself, even if an overlay includes it.
	BuildsNamed bool
	// ForPolicies says that conftest policies will run, whose authors expect its other formats to be read too.
	ForPolicies bool
	// ParsesAnyName says that a named file is in none of those formats, whatever its name.
	ParsesAnyName bool
}

// Graph is what the input deploys.
type Graph struct {
	// Nodes are those to check. The builds and releases are rendered already, and the files are not read yet.
	Nodes    []*deploy.Node
	Installs []install.Release
	// Governing holds the policies that are deployed from outside the input, with the other objects of their nodes.
	Governing []document.Document
	// Declarations holds the Flux and Argo CD objects that were followed, by the scope of what each deploys.
	Declarations map[string]gitops.Declaration
	// Fetcher knows where the input names each fetched source.
	Fetcher *deploy.Fetcher
	// IsPartial says that some of those objects lie outside the input, as under a pre-commit hook.
	IsPartial bool
	// LeftOutBy holds, for a file that nothing deploys, the scopes of the builds that could list it.
	LeftOutBy map[string][]string
	// IsShared reports whether several charts read a file of values, so that quotes which suit one may break another.
	IsShared func(file string) bool
}

// graph is the state of one Find. Only Render runs on other goroutines.
type graph struct {
	Options
	Graph
	*gitops.Checkout
	ctx    context.Context //nolint:containedctx // a graph is one call of Find
	target *cluster.Target

	// entries are the files and directories in and around the input, and byReal indexes them.
	entries []*entry
	byReal  map[string]*entry
	// charts and packages are those of the input, by real path.
	charts, packages map[string]root
	// release is what the command line says of the charts.
	release helm.Release

	declarations
	// read holds the real paths that a declared node reads, and the charts that it deploys.
	read map[string]bool
	// taken holds the names of the files that are checked with a node, and not once more by themselves.
	taken map[string]bool
	// checked holds the rendered nodes whose output is checked.
	checked []*task

	// topDirs are the kustomizations that no other includes, and topTasks their nodes.
	topDirs  []string
	topTasks []*task
	// uses and patched are known once the builds are made.
	uses    *kustomize.Uses
	patched map[string][]fieldpath.Path

	// These remember answers.
	asked       []string
	roles       *kustomize.Uses
	defines     map[[2]string]bool
	chartsAbove sync.Map
}

// Find returns the nodes under the input's paths. A named path that does not exist is an error;
// whatever else cannot be read becomes an unreadable document.
func Find(ctx context.Context, options Options, target *cluster.Target) (*Graph, error) {
	g := &graph{Options: options, ctx: ctx, target: target, read: map[string]bool{}, taken: map[string]bool{}}
	if err := g.walk(); err != nil {
		return nil, err
	}

	var err error
	if g.release, err = g.Helm.Release(g.Options.Input.Tree); err != nil {
		return nil, err
	}

	g.survey()
	g.follow()
	if err := g.followCharts(); err != nil {
		return nil, err
	}

	g.patched = g.Builder.PatchedFields(g.checkedNodes())
	found := g.undeclared()

	g.renderAll(found)

	for _, one := range found {
		g.completeFound(one)
	}

	err = g.addFiles()
	g.IsShared, g.LeftOutBy = sharedValues(g.input().Tree, g.checked), g.leftOut()

	// A copy, so that the result does not keep the entries alive.
	return new(g.Graph), cmp.Or(err, ctx.Err())
}

// input is the user's, once the walk has opened it.
func (g *graph) input() *deploy.Input { return g.Checkout.Input }

// task is a node on its way through the graph.
type task struct {
	*deploy.Node
	// by is the declaration that the node comes from. It is nil for one that nothing declares.
	by *gitops.Declaration
	// changesAll says that a file of the input may change any of its objects, and so whatever those declare.
	changesAll bool
	output     *deploy.Output
}

// renderAll renders nodes, with those of their parts that cannot wait.
func (g *graph) renderAll(tasks []*task) {
	var downloads sync.WaitGroup
	defer downloads.Wait()

	for _, one := range tasks {
		if one.output == nil && one.Fetch != nil {
			downloads.Go(one.Fetch)
		}
	}

	deploy.Each(g.ctx, tasks, func(one *task) {
		if one.output == nil {
			one.output = new(one.Render(g.ctx, g.target).Flatten(g.ctx, g.target, func(part *deploy.Node) bool {
				return !part.IsDeferred && part.Needs == nil
			}))
		}
	})

	for _, one := range tasks {
		one.output = cmp.Or(one.output, &deploy.Output{})
	}
}

// keep hands a rendered node to the driver.
func (g *graph) keep(one *task) {
	output := *one.output
	g.Installs, output.Provides = append(g.Installs, output.Installs...), nil

	if one.Asked == deploy.Unasked {
		if slices.ContainsFunc(output.Documents, func(doc document.Document) bool { return cluster.IsPolicy(doc.Type().GroupKind()) }) {
			g.Governing = append(g.Governing, output.Then(recognise).Documents...)
		}

		return
	}

	output.Nodes = slices.DeleteFunc(slices.Clone(output.Nodes), func(part *deploy.Node) bool { return !part.IsDeferred })
	output = output.Then(recognise)
	output.Documents = append(output.Documents, install.Pins(output.Installs)...)

	// No script fills in a chart's output. A placeholder gets there only from the declaration.
	if one.Evidence == deploy.Found && (one.Kind != deploy.Release || one.by != nil) {
		output = output.Then(g.guessUnlessNamed)
	}

	if one.by != nil && one.by.Lineage != nil {
		one.Scope = one.by.Scope()
	} else if one.Kind == deploy.Build {
		one.Scope = g.input().Name(one.Root)
	}

	for _, part := range output.Nodes {
		part.Asked, part.Scope = one.Asked, one.Scope
	}

	for _, file := range output.Files {
		g.taken[file] = true
	}

	if one.Asked == deploy.Partly {
		output.Files = slices.DeleteFunc(slices.Clone(output.Files), func(file string) bool { return !g.input().Covers(file) })
	}

	g.checked = append(g.checked, one)
	g.Nodes = append(g.Nodes, &deploy.Node{Kind: one.Kind, Asked: one.Asked, Scope: one.Scope, Render: output.Unit(), Digest: g.digestOf(one.Node)})
}

func (g *graph) checkedNodes() []*deploy.Node {
	nodes := make([]*deploy.Node, len(g.checked))
	for i, one := range g.checked {
		nodes[i] = one.Node
	}

	return nodes
}

// recognise adds what a document's own content says, wherever it comes from.
func recognise(doc document.Document) document.Document { return kudo.Recognise(doc.WithCiphertext()) }

// count adds a node that only stands for something unchecked.
func (g *graph) count(left finding.Unchecked) {
	g.Nodes = append(g.Nodes, &deploy.Node{Render: deploy.Output{Unchecked: []finding.Unchecked{left}}.Unit()})
}

func sharedValues(tree files.Tree, checked []*task) func(file string) bool {
	readers, shared := map[string]string{}, map[string]bool{}

	for _, one := range checked {
		for _, file := range one.Inputs {
			if one.Kind == deploy.Release {
				readers[file] = cmp.Or(readers[file], one.Root)
				shared[file] = shared[file] || readers[file] != one.Root
			}
		}
	}

	return func(file string) bool {
		realPath, err := tree.Resolve(file)

		return err == nil && shared[realPath]
	}
}
