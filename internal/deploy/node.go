// Package deploy models what a repository deploys. A Node is a file, a build or a release. The packages below
// this one each render one tool's nodes, and discover finds them and follows one to the next.
package deploy

import (
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Evidence says how sure it is that a node is deployed.
type Evidence int

const (
	// Found was only met by the walk. A guess may open a gap in it, or take it for foreign, so that it is only counted.
	Found Evidence = iota
	// Declared is deployed by Flux, Argo CD or the configuration, or is named as a path. No guess applies to it.
	Declared
)

// Kind says under which heading the summary counts a node.
type Kind int

// A Part is a file, or a piece of a larger node. A Release is that of a chart or a KUDO package.
const (
	Part Kind = iota
	Build
	Release
)

// Extent says how much of a node the user has asked for.
type Extent int

// Under Partly, only the findings that concern a file of the input are reported.
const (
	Unasked Extent = iota
	Partly
	Wholly
)

// Node is one thing to render.
type Node struct {
	Kind     Kind
	Evidence Evidence
	// Root is the real path of its kustomization's directory or its chart, and Inputs those of the files that it reads.
	Root   string
	Inputs []string
	// PluginDir is the real path of a directory from which a program that is not run makes objects. It may read any file there.
	PluginDir string
	// Needs are the ConfigMaps, Secrets and sources that Render looks up in its cluster, which other nodes may produce.
	Needs []finding.Ref
	// Fetch, if set, downloads what Render will need, so that more downloads than renders can run at once.
	Fetch func()
	// InstallsAgones says that its output is wanted whatever the user has named, since it describes the cluster.
	InstallsAgones bool
	// IsDeferred promises that it holds none of EagerKinds, so it is not rendered until it is checked.
	IsDeferred bool
	// Order tells apart the parts that one template prints, whose lines all start at 1.
	Order int
	// Asked and Scope, which is that of its declaration or its build, are set by the graph for the driver. Render depends on neither.
	Asked  Extent
	Scope  string
	Render Unit
	// Digest, which the graph sets too, is that of the files which it reads. It tells whether a change concerns what was not rendered.
	Digest func() finding.Digest
}

// Unit gives the same output each time that it is called, so a document need not be kept to be found again.
type Unit func(context.Context, *cluster.Target) Output

// Output is what a node gives.
type Output struct {
	// Files are those that it read, for the summary.
	Files []string
	// Documents include one for each failure.
	Documents []document.Document
	Unchecked []finding.Unchecked
	// IsMade says that a build or a release gave its objects.
	IsMade bool
	// Nodes are its further steps, and the parts of an output that is worth spreading over workers.
	Nodes []*Node
	// Provides holds objects that other nodes may look up before a further step completes them.
	Provides []document.Document
	Installs []install.Release
	// TakesCRDs says, by the name of each chart that it renders, whether its crds/ is deployed.
	TakesCRDs map[string]bool
	// Secrets holds, by file, values that may be meant for a Secret which could not be made.
	Secrets map[string][]string
}

// Unit returns one that gives just this output.
func (o Output) Unit() Unit { return func(context.Context, *cluster.Target) Output { return o } }

// EagerKinds are the kinds that must be read before any document is checked: the target learns them, or they deploy others.
func EagerKinds() []string {
	return append(cluster.LearnedKinds(), "Kustomization", "HelmRelease", "Application", "ApplicationSet")
}

// Then makes a node, and each of its parts, pass every document through a function.
func (n *Node) Then(change func(document.Document) document.Document) *Node {
	changed := *n
	changed.Render = func(ctx context.Context, target *cluster.Target) Output {
		return n.Render(ctx, target).Then(change)
	}

	return &changed
}

// Then is Node.Then for an output.
func (o Output) Then(change func(document.Document) document.Document) Output {
	o.Documents, o.Nodes = slices.Clone(o.Documents), slices.Clone(o.Nodes)

	for i, doc := range o.Documents {
		o.Documents[i] = change(doc)
	}

	for i, part := range o.Nodes {
		o.Nodes[i] = part.Then(change)
	}

	return o
}

// Flatten renders the parts that pass a test, to any depth, and makes their documents the output's own.
func (o Output) Flatten(ctx context.Context, target *cluster.Target, takes func(*Node) bool) Output {
	waiting := slices.Clone(o.Nodes)
	o.Nodes, o.Files, o.Documents, o.Unchecked = nil, slices.Clone(o.Files), slices.Clone(o.Documents), slices.Clone(o.Unchecked)

	for ; len(waiting) > 0 && ctx.Err() == nil; waiting = waiting[1:] {
		if !takes(waiting[0]) {
			o.Nodes = append(o.Nodes, waiting[0])

			continue
		}

		part := waiting[0].Render(ctx, target)
		o.Files, o.Documents = append(o.Files, part.Files...), append(o.Documents, part.Documents...)
		o.Unchecked, waiting = append(o.Unchecked, part.Unchecked...), append(waiting, part.Nodes...)
	}

	return o
}
