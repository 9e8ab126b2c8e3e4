// Package engine compiles the rules once, evaluates documents, and gives each
// finding its id, severity and position.
package engine

import (
	"context"
	"fmt"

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

// Verdict is what the rules say about one document.
type Verdict struct {
	Findings []Finding
	// Facts is what the rules across objects need to know of it, or nil.
	Facts *ast.Term
}

// Check evaluates one document.
func (e *Engine) Check(ctx context.Context, doc *manifest.Document) (Verdict, error) {
	object, source := ast.NewTerm(doc.Value), doc.Source()

	scan, err := scan(object)
	if err != nil {
		return Verdict{}, err
	}

	run, end := e.begin(ctx, ast.ObjectTerm(
		ast.Item(ast.InternedTerm("object"), object),
		ast.Item(ast.InternedTerm("source"), ast.NewTerm(source)),
		ast.Item(ast.InternedTerm("settings"), e.settings),
		ast.Item(ast.InternedTerm("scan"), scan),
	))
	defer end()

	var verdict Verdict
	if err := run.answers(ctx, e.facts, func(facts *ast.Term) { verdict.Facts = facts }); err != nil {
		return Verdict{}, err
	}

	raised, err := run.findings(ctx, source.Get(ast.InternedTerm("partial")) != nil)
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

// Subject is a document that was checked, as the rules across objects see it.
type Subject struct {
	File  string
	Facts *ast.Term
	// Reload reads the document again, to place a finding. It is not kept, to save memory.
	Reload func() *manifest.Document
}

// CheckAcross evaluates the rules that compare objects.
func (e *Engine) CheckAcross(ctx context.Context, subjects []Subject) ([]Finding, error) {
	objects := make([]*ast.Term, len(subjects))
	for i, subject := range subjects {
		objects[i] = ast.ObjectTerm(ast.InternedItem("file", subject.File), ast.Item(ast.InternedTerm("facts"), subject.Facts))
	}

	run, end := e.begin(ctx, ast.ObjectTerm(
		ast.Item(ast.InternedTerm("objects"), ast.ArrayTerm(objects...)),
		ast.Item(ast.InternedTerm("settings"), e.settings),
	))
	defer end()

	raised, err := run.findings(ctx, false)
	if err != nil {
		return nil, err
	}

	findings := make([]Finding, len(raised))

	for i, term := range raised {
		index, ok := intAt(term, "object")
		if !ok || index < 0 || index >= len(subjects) {
			return nil, fmt.Errorf("the finding %v names no object", term)
		}

		if findings[i], err = e.finding(term, subjects[index].Reload()); err != nil {
			return nil, err
		}
	}

	return findings, nil
}

func scan(object *ast.Term) (result *ast.Term, err error) {
	err = topdown.GetBuiltin("shape.scan")(topdown.BuiltinContext{}, []*ast.Term{object}, func(term *ast.Term) error {
		result = term

		return nil
	})

	return result, err
}
