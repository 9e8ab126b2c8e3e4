package gatekeeper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// deployedTimeout bounds a template that nobody has asked for. Gatekeeper's own webhook gets 3 seconds for all of them.
const deployedTimeout = 5 * time.Second

var errTooSlow = errors.New("its template takes more than " + deployedTimeout.String())

// evaluateRego asks again without the object's unknown values, if it has any. A violation that is then gone depends on them.
func (c *Constraint) evaluateRego(ctx context.Context, s *Subject) (all []violation, failure, err error) {
	if c.Template.options.Deployed {
		var cancel context.CancelFunc

		ctx, cancel = context.WithTimeoutCause(ctx, deployedTimeout, errTooSlow)
		defer cancel()

		if c.isTooSlow.Load() {
			return nil, nil, errTooSlow
		}
	}

	results, failure, err := c.ask(ctx, s, s.Object())
	certain := results

	known, gap := s.Document.WithoutUnknown()
	if gap != nil && results != nil && err == nil {
		certain, _, err = c.ask(ctx, s, ast.NewTerm(known.Value))
	}

	if errors.Is(context.Cause(ctx), errTooSlow) {
		c.isTooSlow.Store(true)

		return nil, nil, errTooSlow
	}

	for _, result := range results {
		// Gatekeeper allows any key in a violation and in its details.
		hint := func(key string) *ast.Term { return cmp.Or(terms.At(result, key), terms.At(result, "details", key)) }
		one := violation{
			message: terms.Text(result, "msg"), fix: terms.Text(hint("fix")), details: terms.At(result, "details"),
			path: checker.PathOf(cmp.Or(hint("path"), hint("field")), s.Document.Value),
		}

		if !slices.ContainsFunc(certain, func(other *ast.Term) bool { return terms.Text(other, "msg") == one.message }) {
			one.gap = &gap.Unchecked
		}

		all = append(all, one)
	}

	return all, failure, err
}

func (s *Subject) regoInput(object, parameters *ast.Term) (*ast.Term, error) {
	if s.fields == nil {
		value, err := ast.InterfaceToValue(s.Request)
		if err != nil {
			return nil, err
		}

		s.fields = terms.Object(ast.NewTerm(value))
	}

	fields := s.fields.Copy()
	fields.Insert(ast.InternedTerm("object"), object)
	fields.Insert(ast.InternedTerm("oldObject"), cmp.Or(s.Old, ast.InternedNullTerm))
	fields.Insert(ast.InternedTerm("namespaceObject"), cmp.Or(s.Namespace, ast.InternedNullTerm))

	return ast.ObjectTerm(ast.Item(ast.InternedTerm("review"), ast.NewTerm(fields)), ast.Item(ast.InternedTerm("parameters"), parameters)), nil
}

func (c *Constraint) ask(ctx context.Context, s *Subject, object *ast.Term) (results []*ast.Term, failure, err error) {
	input, err := s.regoInput(object, c.values)
	if err != nil {
		return nil, nil, err
	}

	var (
		failures   []topdown.Error
		transcript checker.Transcript
		cancel     = topdown.NewCancel()
		store      = noInventory
	)

	defer context.AfterFunc(ctx, cancel.Cancel)()

	if c.readsInventory {
		store = s.Inventory()
	}

	query := topdown.NewQuery(c.query).WithCompiler(c.compiler).WithStore(store).WithInput(input).
		WithCancel(cancel).WithBuiltinErrorList(&failures).WithPrintHook(&transcript)

	if c.options.Trace && c.options.Log != nil {
		transcript.Steps = topdown.NewBufferTracer()
		query = query.WithQueryTracer(transcript.Steps)
	}

	err = storage.Txn(ctx, store, storage.TransactionParams{}, func(txn storage.Transaction) error {
		return query.WithTransaction(txn).Iter(c.limits.In(ctx), func(bindings topdown.QueryResult) error {
			result := bindings["result"]
			if _, hasMessage := cmp.Or(terms.At(result, "msg"), ast.InternedNullTerm).Value.(ast.String); !hasMessage {
				return fmt.Errorf("violation holds %v, which is not an object with a string as its msg", result)
			}

			// Gatekeeper keeps only these two keys, and so reports results that differ in others once.
			if !slices.ContainsFunc(results, func(other *ast.Term) bool { return isSameResult(result, other) }) {
				results = append(results, result)
			}

			return nil
		})
	})

	transcript.Send(c.Template.options.Log, s.Document.File, input.Value)

	if len(failures) > 0 {
		failure = &failures[0]
	}

	return results, failure, err
}

func isSameResult(a, b *ast.Term) bool {
	details := func(result *ast.Term) *ast.Term { return cmp.Or(terms.At(result, "details"), ast.ObjectTerm()) }

	return terms.Text(a, "msg") == terms.Text(b, "msg") && details(a).Equal(details(b))
}
