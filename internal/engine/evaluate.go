package engine

import (
	"context"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/engine/guard"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// evaluation runs queries on one input. They share what the libraries compute.
type evaluation struct {
	*Engine

	input  *ast.Term
	seen   guard.Observation
	cache  topdown.VirtualCache
	cancel topdown.Cancel
}

func (e *Engine) begin(ctx context.Context, envelope *ast.Term) (run *evaluation, end func() bool) {
	run = &evaluation{
		Engine: e, input: envelope, seen: e.guards.Observe(envelope),
		cache: topdown.NewVirtualCache(), cancel: topdown.NewCancel(),
	}

	return run, context.AfterFunc(ctx, run.cancel.Cancel)
}

func (r *evaluation) answers(ctx context.Context, q query, each func(*ast.Term)) error {
	if !r.seen.Allows(q.guard) {
		return nil
	}

	name, _ := answer.Value.(ast.Var)

	return topdown.NewQuery(q.body).
		WithCompiler(r.compiler).WithStore(r.store).WithTransaction(r.transaction).
		WithInput(r.input).WithVirtualCache(r.cache).WithCancel(r.cancel).
		WithMetrics(metrics.NoOp()).WithStrictBuiltinErrors(true).
		Iter(ctx, func(result topdown.QueryResult) error {
			each(result[name])

			return nil
		})
}

// findings gives the result of data.fleetvet.router.findings, but evaluates only the bodies that can fire.
func (r *evaluation) findings(ctx context.Context, partial bool, limit int) ([]*ast.Term, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	var raised []*ast.Term

	for i := range r.active {
		body := &r.active[i]
		if !r.seen.Allows(body.guard) || partial && !body.rule.Partial {
			continue
		}

		err := r.answers(ctx, body.query, func(finding *ast.Term) {
			if raised = append(raised, body.labelled(finding)); len(raised) > limit {
				r.cancel.Cancel()
			}
		})
		if len(raised) > limit {
			return nil, &floodError{first: raised[0]}
		}

		if err != nil {
			return nil, err
		}
	}

	if len(raised) == 0 {
		return raised, nil
	}

	return r.distinct(ctx, raised)
}

// floodError stops an evaluation whose findings would take more memory than they are worth.
type floodError struct{ first *ast.Term }

func (e *floodError) Error() string {
	return fmt.Sprintf("the document has more than %d faults, too many to list; one of them: %s", maxFindings, terms.Text(e.first, "msg"))
}

func (b *activeBody) labelled(finding *ast.Term) *ast.Term {
	fields, ok := finding.Value.(ast.Object)
	if !ok {
		return finding
	}

	labelled, _ := fields.Merge(b.label)

	return ast.NewTerm(labelled)
}

var (
	routerFindings = ast.MustParseExpr("data.fleetvet.router.findings[answer]")
	routerRaised   = ast.MustParseTerm("data.fleetvet.router.raised")
)

// distinct lets the router drop the findings that only follow from others.
func (r *evaluation) distinct(ctx context.Context, raised []*ast.Term) (kept []*ast.Term, err error) {
	body := ast.NewBody(routerFindings.IncludeWith(routerRaised, ast.SetTerm(raised...)))
	err = r.answers(ctx, query{body: body, guard: guard.Always}, func(finding *ast.Term) { kept = append(kept, finding) })

	return kept, err
}
