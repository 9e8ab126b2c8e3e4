package engine

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Trace is what a document leaves for the rules across objects, as lib/facts.rego decides.
type Trace struct {
	// Facts is what they need to know of it, or nil.
	Facts *ast.Term
	// Waits says that it has facts, but that those matter only if another document Seeks its Name.
	Waits       bool
	Name, Seeks string
}

func (r *evaluation) trace(ctx context.Context) (trace Trace, err error) {
	err = r.answers(ctx, r.soughtAs, func(name *ast.Term) {
		// A copy, or the name would keep the whole text in memory.
		trace.Waits, trace.Name = true, strings.Clone(terms.Text(name))
	})
	if err != nil || trace.Waits {
		return trace, err
	}

	if err := r.answers(ctx, r.facts, func(facts *ast.Term) { trace.Facts = facts }); err != nil {
		return trace, err
	}

	err = r.answers(ctx, r.seeks, func(name *ast.Term) { trace.Seeks = terms.Text(name) })

	return trace, err
}

// Facts returns those of a document whose trace waits, or nil.
func (e *Engine) Facts(ctx context.Context, doc *manifest.Document) (facts *ast.Term, err error) {
	envelope, err := e.envelope(doc)
	if err != nil {
		return nil, err
	}

	run, end := e.begin(ctx, envelope)
	defer end()

	err = run.answers(ctx, e.facts, func(kept *ast.Term) { facts = kept })

	return facts, err
}

// Subject is a document that was checked, as the rules across objects see it.
type Subject struct {
	File  string
	Line  int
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

	raised, err := run.findings(ctx, false, math.MaxInt)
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
