package discover

import (
	"crypto/sha256"
	"io/fs"
	"slices"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// digestOf returns a function that hashes the contents of a node's inputs, and of its chart's files. It does not keep the graph alive.
func (g *graph) digestOf(node *deploy.Node) func() finding.Digest {
	ctx, tree, inputs, chart := g.ctx, g.input().Tree, node.Inputs, ""
	if node.Kind == deploy.Release {
		chart = node.Root
	}

	return func() finding.Digest {
		all, sum := append(slices.Clone(inputs), chart), sha256.New()

		if chart != "" {
			tree.Walk(ctx, chart, func(path string, _ fs.DirEntry) bool {
				all = append(all, path)

				return true
			})
		}

		for _, file := range all {
			// A directory and a file that is absent count as empty.
			data, _ := files.ReadRegular(tree, file)
			sum.Write(append(data, 0))
		}

		return finding.Digest(sum.Sum(nil))
	}
}
