package kustomize

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Know tells the builder which directories hold the kustomizations in and around the input. Call it once, before any build.
// It returns those that no other includes, and one of each cycle that none of those leads to.
func (b *Builder) Know(dirs []string) (tops []string) {
	included, reached := map[string]bool{}, map[*layer]bool{}

	for _, dir := range dirs {
		if l := b.layer(dir); l != nil {
			b.known = append(b.known, l)

			for _, s := range l.steps {
				included[s.dir] = true
			}
		}
	}

	add := func(top *layer) {
		for _, l := range b.reach(top) {
			reached[l] = true
		}

		// A component cannot be built alone.
		if !top.isComponent && !b.isFluxObject(top) {
			tops = append(tops, top.dir)
		}
	}

	for _, l := range b.known {
		if !included[l.dir] {
			add(l)
		}
	}

	for _, l := range b.known {
		if !reached[l] && slices.ContainsFunc(b.stepsBelow(l), func(s *step) bool { return s.dir == l.dir }) {
			add(l)
		}
	}

	return tops
}

// isFluxObject recognises Flux's Kustomization in a file that is named after its kind. Nobody builds that.
func (b *Builder) isFluxObject(l *layer) bool {
	if l.invalid == nil || l.invalid.skip != nil || len(l.steps) > 0 {
		return false
	}

	return slices.ContainsFunc(document.Peek(b.Input.Tree, l.file), func(doc document.Document) bool {
		return strings.HasPrefix(doc.Text("apiVersion"), "kustomize.toolkit.fluxcd.io/") && doc.Text("spec", "sourceRef", "name") != ""
	})
}

// IsBuildable reports whether "kustomize build" would take a directory.
func (b *Builder) IsBuildable(dir string) bool {
	return b.layer(dir) != nil && !b.layer(dir).isComponent
}

// Node returns the node for a directory that no tool deploys, so that someone builds it in a work tree.
// The request needs only its options.
func (b *Builder) Node(dir string, request Request) *deploy.Node {
	node := &deploy.Node{Kind: deploy.Build, Root: dir, Inputs: b.Files(dir)}
	request.Dir, request.Scope, request.At = dir, b.Input.Name(dir), finding.Location{File: b.Input.Name(b.layer(dir).file)}
	node.Render = func(ctx context.Context, _ *cluster.Target) deploy.Output { return b.Build(ctx, node, request) }

	return node
}
