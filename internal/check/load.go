package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// find lists the units under the paths.
func (o Options) find(ctx context.Context) ([]source.Unit, error) {
	input := o.Input
	if input.Ignores == nil {
		input.Ignores = o.ignores
	}

	input.Tree = input.Tree.Caching()
	input.MaxDocumentSize = cmp.Or(input.MaxDocumentSize, yamlread.MaxDocumentSize)

	return source.Find(ctx, input, o.sources())
}

// ignores leaves out what the configuration does, and the cluster's own objects and the base where a walk meets them.
func (o Options) ignores(path string) bool {
	isPath := func(other string) bool {
		a, _ := o.Input.Tree.Abs(path)
		b, _ := o.Input.Tree.Abs(other)

		return a == b
	}

	if o.Base != nil && o.Base.Dir != "" && isPath(o.Base.Dir) {
		return true
	}

	return o.Config.Ignores(path) || slices.ContainsFunc(o.Config.Cluster, isPath) && !slices.ContainsFunc(o.Input.Paths, isPath)
}

// Load returns, as one batch and in order, the documents that Run would check, and the target that it would check them for.
func Load(ctx context.Context, options Options) (source.Batch, *cluster.Target, error) {
	units, err := options.find(ctx)
	if err != nil {
		return source.Batch{}, nil, err
	}

	target, err := options.configuredTarget(ctx)
	if err != nil {
		return source.Batch{}, nil, err
	}

	// With one worker, the order of the documents and files is fixed.
	r := &run{Options: options}
	r.target, units = learn(ctx, 1, target, units)
	r.assume(ctx, 1, units)

	return loadAll(ctx, r.target, units), r.target, ctx.Err()
}

func loadAll(ctx context.Context, target *cluster.Target, units []source.Unit) source.Batch {
	var all source.Batch

	for ; len(units) > 0 && ctx.Err() == nil; units = units[1:] {
		batch := units[0](ctx, target)
		units = append(units, batch.More...)

		all.Files = append(all.Files, batch.Files...)
		all.Documents = append(all.Documents, batch.Documents...)
		all.Unchecked = append(all.Unchecked, batch.Unchecked...)
	}

	slices.SortStableFunc(all.Documents, document.Compare)

	return all
}
