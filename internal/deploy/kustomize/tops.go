package kustomize

import (
	"context"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// Know tells the builder which directories hold the kustomizations in and around the input. Call it once, before any build.
// It returns those that no other includes, and one of each cycle that none of those leads to.
func (b *Builder) Know(ctx context.Context, dirs []string) (tops []string) {
	included, reached := map[string]bool{}, map[*kustomization]bool{}

	// Reading one may wait for a download.
	deploy.Spread(ctx, remote.MaxParallel, slices.Clone(dirs), func(_ context.Context, dir string) []string {
		b.kustomization(dir)

		return nil
	})

	for _, dir := range dirs {
		if k := b.kustomization(dir); k != nil {
			b.known = append(b.known, k)

			for _, s := range k.steps {
				included[s.dir] = true
			}
		}
	}

	add := func(top *kustomization) {
		for _, k := range b.reach(top) {
			reached[k] = true
		}

		// A component cannot be built alone.
		if !top.isComponent && !b.isFluxObject(top) {
			tops = append(tops, top.dir)
		}
	}

	for _, k := range b.known {
		if !included[k.dir] {
			add(k)
		}
	}

	for _, k := range b.known {
		if !reached[k] && slices.ContainsFunc(b.stepsBelow(k), func(s *step) bool { return s.dir == k.dir }) {
			add(k)
		}
	}

	return tops
}

// isFluxObject recognises Flux's Kustomization in a file that is named after its kind. Nobody builds that.
func (b *Builder) isFluxObject(k *kustomization) bool {
	if k.invalid == nil || k.invalid.skip != nil || len(k.steps) > 0 {
		return false
	}

	return slices.ContainsFunc(document.Peek(b.Input.Tree, k.file), func(doc document.Document) bool {
		return strings.HasPrefix(doc.Text("apiVersion"), "kustomize.toolkit.fluxcd.io/") && doc.Text("spec", "sourceRef", "name") != ""
	})
}

// IsBuildable reports whether "kustomize build" would take a directory.
func (b *Builder) IsBuildable(dir string) bool {
	return b.kustomization(dir) != nil && !b.kustomization(dir).isComponent
}

// Node returns the node for a directory that no tool deploys, so that someone builds it in a work tree.
// The request needs only its options.
func (b *Builder) Node(dir string, request Request) *deploy.Node {
	node := &deploy.Node{Kind: deploy.Build, Root: dir, Inputs: b.Files(dir)}
	request.Dir, request.Scope, request.At = dir, b.Input.Name(dir), finding.Location{File: b.Input.Name(b.kustomization(dir).file)}
	node.Render = func(ctx context.Context, _ *cluster.Target) deploy.Output { return b.Build(ctx, node, request) }

	return node
}
