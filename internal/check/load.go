package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/source"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// find lists the units under the paths.
func (o Options) find(ctx context.Context) ([]source.Unit, error) {
	input := o.Input
	input.Ignores = o.Config.Ignores
	input.MaxDocumentSize = cmp.Or(input.MaxDocumentSize, yamlread.MaxDocumentSize)

	return source.Find(ctx, input, o.sources())
}

// Load returns, as one batch and in order, the documents that Run would check.
func Load(ctx context.Context, options Options) (source.Batch, error) {
	var all source.Batch

	units, err := options.find(ctx)

	for target := options.Config.Target(); len(units) > 0; units = units[1:] {
		batch := units[0](ctx, target)
		units = append(units, batch.More...)

		all.Files = append(all.Files, batch.Files...)
		all.Documents = append(all.Documents, batch.Documents...)
		all.Unchecked = append(all.Unchecked, batch.Unchecked...)
	}

	slices.SortStableFunc(all.Documents, document.Compare)

	return all, cmp.Or(err, ctx.Err())
}
