package rules

import (
	"slices"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/policies"
)

const routeBuiltin = "internal.fleetvet_route"

// engine gives data.fleetvet.findings the snapshot and its guards, so that no host in this process compiles the rules again.
const engine = `package fleetvet.engine
import data.fleetvet.configured
findings(envelope) := ` + routeBuiltin + `(envelope, configured.rules)`

// Library returns the library under a configuration.
func Library(configure func() (catalog.Configuration, error)) catalog.Library {
	return catalog.Library{Files: policies.Files, Configure: configure, Engine: engine}
}

func init() {
	ast.RegisterBuiltin(&ast.Builtin{Name: routeBuiltin, Decl: types.NewFunction(types.Args(types.A, types.A), types.NewSet(types.A))})
	topdown.RegisterBuiltinFunc(routeBuiltin, func(call topdown.BuiltinContext, args []*ast.Term, yield func(*ast.Term) error) error {
		raised, err := route(call, args[0], args[1])
		if err != nil {
			// Any other error would only leave the findings empty.
			return topdown.Halt{Err: err}
		}

		return yield(ast.SetTerm(raised...))
	})
}

// route gives what data.fleetvet.router.findings gives for an envelope, with these as configured.rules.
func route(call topdown.BuiltinContext, envelope, configured *ast.Term) ([]*ast.Term, error) {
	c, err := checkerFor(configured)
	if err != nil {
		return nil, err
	}

	scanned, err := scan(terms.At(envelope, "object"))
	if err != nil {
		return nil, err
	}

	var doc document.Document
	if terms.IsTrue(envelope, "source", "partial") {
		doc = doc.With(document.Gap{Kind: document.MayBeAdded})
	}

	run, end := c.begin(call.Context, terms.With(envelope, fieldpath.New("scan"), scanned))
	defer end()

	return run.raise(call.Context, doc, maxFindings)
}

type routing struct {
	configured *ast.Term
	*Checker
}

// lastRouting is kept since all calls of a run have the same rules.
var lastRouting atomic.Pointer[routing]

func checkerFor(configured *ast.Term) (*Checker, error) {
	if last := lastRouting.Load(); last != nil && last.configured.Equal(configured) {
		return last.Checker, nil
	}

	c, err := New(&config.Config{})
	if err != nil {
		return nil, err
	}

	c.findings = slices.DeleteFunc(c.findings, func(body findingsBody) bool { return terms.At(configured, body.rule) == nil })
	for i, body := range c.findings {
		c.findings[i].label = terms.Object(terms.With(ast.NewTerm(body.label), fieldpath.New("severity"), terms.At(configured, body.rule, "severity")))
	}

	lastRouting.Store(&routing{configured, c})

	return c, nil
}

func assumesOf(rule catalog.Rule) *ast.Term {
	return ast.NewTerm(ast.MustInterfaceToValue(rule.Assumes))
}
