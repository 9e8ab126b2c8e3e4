package rules

import (
	"context"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var (
	updateEffects = fixedQuery("lib/update/effects.rego", ast.MustParseExpr("data.fleetvet.lib.update.effects.messages[answer]"))
	removedFacts  = fixedQuery("lib/update/removed.rego", ast.MustParseExpr("data.fleetvet.lib.update.removed.facts[answer]"))
)

// Effects says what an update sets off that is no fault, such as a rollout.
func (c *Checker) Effects(ctx context.Context, doc document.Document, old *document.Document) (messages []string, err error) {
	doc, update, _ := asUpdate(ctx, doc, checker.Request{Old: func() *document.Document { return old }})

	run, end, err := c.beginOn(ctx, nil, doc, update)
	if err != nil {
		return nil, err
	}
	defer end()

	err = run.answers(ctx, updateEffects, func(found *ast.Term) { messages = append(messages, terms.Text(found)) })

	return messages, err
}

// Removed returns the facts of an object that only the base has. Whatever still seeks it gets those in its place.
func (c *Checker) Removed(ctx context.Context, doc document.Document) (*checker.Facts, error) {
	run, end, err := c.beginOn(ctx, nil, doc, nil)
	if err != nil {
		return nil, err
	}
	defer end()

	var kept checker.Facts

	err = run.answers(ctx, removedFacts, func(found *ast.Term) {
		kept.Values = append(kept.Values, found)
		kept.Offers = append(kept.Offers, checker.Ref{Kind: terms.Text(found, "of"), Name: terms.Text(found, "name")})
	})

	return &kept, err
}
