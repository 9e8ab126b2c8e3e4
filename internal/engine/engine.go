// Package engine compiles the rules once, evaluates documents, and gives each
// finding its id, severity and position.
package engine

import (
	"context"
	"errors"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/manifest"
)

func init() { builtins.Register() }

// Engine holds the compiled rules under one configuration. It is safe for concurrent use.
type Engine struct {
	*program

	settings *ast.Term
	active   []activeBody
}

// activeBody is a body of a rule that is on.
type activeBody struct {
	*ruleBody

	// label is what the router would add to each finding.
	label ast.Object
}

// New returns the rules under a configuration. Only the first call in a process compiles them.
func New(cfg *config.Config) (*Engine, error) {
	compiled, err := loadProgram()
	if err != nil {
		return nil, err
	}

	e := &Engine{program: compiled, settings: ast.NewTerm(cfg.Settings())}

	for _, body := range compiled.bodies {
		if severity, on := cfg.Severity(body.rule); on {
			label := ast.NewObject(ast.InternedItem("rule", body.rule.ID), ast.InternedItem("severity", string(severity)))
			e.active = append(e.active, activeBody{ruleBody: body, label: label})
		}
	}

	return e, nil
}

// maxFindings is how many one document may have.
const maxFindings = 50_000

// Verdict is what the rules say about one document.
type Verdict struct {
	Findings []Finding
	Trace    Trace
}

// Check evaluates one document.
func (e *Engine) Check(ctx context.Context, doc *manifest.Document) (Verdict, error) {
	envelope, err := e.envelope(doc)
	if err != nil {
		return Verdict{}, err
	}

	run, end := e.begin(ctx, envelope)
	defer end()

	var verdict Verdict
	if verdict.Trace, err = run.trace(ctx); err != nil {
		return Verdict{}, err
	}

	raised, err := run.findings(ctx, isSet(envelope.Get(ast.InternedTerm("source")), "partial"), maxFindings)
	if flood, isFlooded := errors.AsType[*floodError](err); isFlooded {
		return e.Check(ctx, manifest.Unreadable(doc.File, doc.Locate(nil).Line, flood.Error()))
	}

	if err != nil {
		return Verdict{}, err
	}

	for _, term := range raised {
		finding, err := e.finding(term, doc)
		if err != nil {
			return Verdict{}, err
		}

		verdict.Findings = append(verdict.Findings, finding)
	}

	return verdict, nil
}

func (e *Engine) envelope(doc *manifest.Document) (*ast.Term, error) {
	object := ast.NewTerm(doc.Value)

	scan, err := scan(object)
	if err != nil {
		return nil, err
	}

	return ast.ObjectTerm(
		ast.Item(ast.InternedTerm("object"), object),
		ast.Item(ast.InternedTerm("source"), ast.NewTerm(doc.Source())),
		ast.Item(ast.InternedTerm("settings"), e.settings),
		ast.Item(ast.InternedTerm("scan"), scan),
	), nil
}

func scan(object *ast.Term) (result *ast.Term, err error) {
	err = topdown.GetBuiltin("shape.scan")(topdown.BuiltinContext{}, []*ast.Term{object}, func(term *ast.Term) error {
		result = term

		return nil
	})

	return result, err
}
