package rules

import (
	"context"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
)

// Facts returns only the Facts of Check, or nil, for an object whose findings come from an admission review.
func (c *Checker) Facts(ctx context.Context, target *cluster.Target, doc document.Document) (*checker.Facts, error) {
	run, end, err := c.beginOn(ctx, target, doc, nil)
	if err != nil {
		return nil, err
	}
	defer end()

	return run.keep(ctx, doc)
}
