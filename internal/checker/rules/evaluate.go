package rules

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/checker/rules/guard"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// evaluation runs queries on one input. They share what the libraries compute.
type evaluation struct {
	*Checker

	input  *ast.Term
	seen   *guard.Observation
	cache  topdown.VirtualCache
	cancel topdown.Cancel
}

func (c *Checker) begin(ctx context.Context, envelope *ast.Term) (run *evaluation, end func()) {
	run = &evaluation{
		Checker: c, input: envelope, seen: c.guards.Observe(envelope),
		cache: withoutFractions{topdown.NewVirtualCache()}, cancel: topdown.NewCancel(),
	}

	stop := context.AfterFunc(ctx, run.cancel.Cancel)

	return run, func() {
		stop()
		run.seen.Release()
	}
}

// withoutFractions does not remember a function's result for a number such as 1.10. OPA hashes a number by its whole part,
// so thousands of them would take quadratic time.
type withoutFractions struct{ topdown.VirtualCache }

func (c withoutFractions) Put(key ast.Ref, result *ast.Term) {
	if !slices.ContainsFunc(key, func(argument *ast.Term) bool {
		if argument == nil {
			return false
		}

		number, _ := argument.Value.(ast.Number)

		return strings.ContainsAny(string(number), ".eE")
	}) {
		c.VirtualCache.Put(key, result)
	}
}

func (r *evaluation) answers(ctx context.Context, q query, each func(*ast.Term)) error {
	if !r.seen.Allows(q.guard) {
		return nil
	}

	compiler, err := r.modules.Load(q.module)
	if err != nil {
		return err
	}

	name, _ := answer.Value.(ast.Var)

	return topdown.NewQuery(q.body()).
		WithCompiler(compiler).WithStore(r.store).WithTransaction(r.transaction).
		WithInput(r.input).WithVirtualCache(r.cache).WithCancel(r.cancel).
		WithMetrics(metrics.NoOp()).WithStrictBuiltinErrors(true).
		Iter(ctx, func(result topdown.QueryResult) error {
			each(result[name])

			return nil
		})
}

// union returns the distinct answers of several queries, or nil.
func (r *evaluation) union(ctx context.Context, queries []query) ([]*ast.Term, error) {
	var all []*ast.Term

	for _, q := range queries {
		if err := r.answers(ctx, q, func(term *ast.Term) { all = append(all, term) }); err != nil {
			return nil, err
		}
	}

	slices.SortFunc(all, ast.TermValueCompare)

	return slices.CompactFunc(all, (*ast.Term).Equal), nil
}

// raise gives the result of data.fleetvet.router.findings, but evaluates only the bodies that can fire.
func (r *evaluation) raise(ctx context.Context, doc document.Document, limit int) ([]*ast.Term, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	var raised []*ast.Term

	isPartial := doc.IsPartial()

	for i := range r.findings {
		body := &r.findings[i]
		if !r.seen.Allows(body.guard) || isPartial && !body.isPartial || doc.Stage == document.Ingredient && !body.isWritten {
			continue
		}

		err := r.answers(ctx, body.query, func(found *ast.Term) {
			if raised = append(raised, body.labelled(found)); len(raised) > limit {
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

func (b *findingsBody) labelled(found *ast.Term) *ast.Term {
	fields, ok := found.Value.(ast.Object)
	if !ok {
		return found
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
	// The router also reads the exceptions of the rules that have raised these, whose modules are loaded by now.
	router := fixedQuery("router.rego", routerFindings.IncludeWith(routerRaised, ast.SetTerm(raised...)))
	err = r.answers(ctx, router, func(found *ast.Term) { kept = append(kept, found) })

	return kept, err
}
