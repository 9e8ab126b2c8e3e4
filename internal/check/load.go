package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// find lists the units under the paths.
func (o Options) find(ctx context.Context) ([]deploy.Unit, error) {
	input := o.Input
	if input.Ignores == nil {
		input.Ignores = o.ignorer()
	}

	input.Tree = input.Tree.Confine(o.named()...).Caching()
	input.MaxDocumentSize = cmp.Or(input.MaxDocumentSize, yamlread.MaxDocumentSize)

	return deploy.Find(ctx, input, o.sources())
}

// named returns the paths that the command line or a trusted configuration asks for.
func (o Options) named() []string {
	paths := slices.Concat(o.Input.Paths, o.Sources.Helm.Files())

	for _, environment := range o.Config.Environments {
		paths = append(paths, environment.Chart)

		for _, file := range environment.ValueFiles {
			paths = append(paths, file.Name)
		}
	}

	return slices.DeleteFunc(paths, func(path string) bool { return path == deploy.Stdin })
}

// ignorer returns the test for the paths that a walk leaves out: those that the configuration ignores,
// the base, and the cluster's own objects unless they are named as input.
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

	return func(path string) bool { return len(others) > 0 && others[absolute(path)] || o.Config.Ignores(path) }
}

// Load returns, as one batch and in order, the documents that Run would check, and the target that it would check them for.
func Load(ctx context.Context, options Options) (deploy.Batch, *cluster.Target, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)

	options.Sources.abort = abort
	units, err := options.find(ctx)
	if err != nil {
		return deploy.Batch{}, nil, err
	}

	// With one worker, the order of the documents and files is fixed.
	options.Workers = 1

	r := newRun(options)
	if r.target, err = options.configuredTarget(ctx); err != nil {
		return deploy.Batch{}, nil, err
	}

	units = r.prepare(ctx, units)

	return loadAll(ctx, r.target, units), r.target, context.Cause(ctx)
}

func loadAll(ctx context.Context, target *cluster.Target, units []deploy.Unit) deploy.Batch {
	var all deploy.Batch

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
