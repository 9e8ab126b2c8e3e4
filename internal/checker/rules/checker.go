// Package rules is the checker for the built-in Rego rules. It loads them
// already compiled, and evaluates only the bodies whose guards hold for a document.
package rules

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func init() { builtins.Register() }

// maxFindings is how many one document may have.
const maxFindings = 50_000

// Checker holds the compiled rules under one configuration.
type Checker struct {
	*program
	settings *ast.Term
	rules    []catalog.Rule
	// These hold the bodies of the rules that are on.
	findings     []findingsBody
	seeks, facts []query
	// readsSchemas says that some rule on custom resources is on.
	readsSchemas bool
	// trustedOwners matches the users whose owner references are believed.
	trustedOwners *regexp.Regexp
}

// findingsBody is one "findings contains ..." of a rule.
type findingsBody struct {
	query
	// label is what the router would add to each finding.
	label                ast.Object
	isPartial, isWritten bool
}

// New returns the rules under a configuration. Only the first call in a process loads them.
func New(cfg *config.Config) (*Checker, error) {
	compiled, err := loadProgram()
	if err != nil {
		return nil, err
	}

	c := &Checker{program: compiled, settings: ast.NewTerm(cfg.Settings()), trustedOwners: cfg.Admission().TrustedOwners()}

	for _, rule := range compiled.catalog.Rules {
		var on bool
		if rule.Severity, on = cfg.Severity(rule); !on {
			continue
		}

		c.readsSchemas = c.readsSchemas || rule.Basis == finding.OnSchema

		bodies := compiled.bodies[rule.ID]
		label := ast.NewObject(ast.InternedItem("rule", rule.ID), ast.InternedItem("severity", string(rule.Severity)))
		label.Insert(ast.InternedTerm("assumes"), assumesOf(rule))

		for _, body := range bodies[findingsSet] {
			c.findings = append(c.findings, findingsBody{query: body, label: label, isPartial: rule.Partial, isWritten: rule.Written})
		}

		c.rules, c.seeks, c.facts = append(c.rules, rule), append(c.seeks, bodies[seeksSet]...), append(c.facts, bodies[factsSet]...)
	}

	return c, nil
}

// Name implements checker.Checker.
func (*Checker) Name() string { return "rules" }

// Rules implements checker.Checker.
func (c *Checker) Rules() []catalog.Rule { return c.rules }

// Check implements checker.Checker.
func (c *Checker) Check(ctx context.Context, request checker.Request) (checker.Verdict, error) {
	var verdict checker.Verdict

	doc := asWritten(request.Document)
	if c.readsSchemas && request.Target != nil {
		doc, verdict.Unchecked = request.Target.Schemas.Validate(ctx, doc, nil)
	}

	doc, update, left := asUpdate(ctx, doc, request)
	verdict.Unchecked = append(verdict.Unchecked, left...)

	run, end, err := c.beginOn(ctx, request.Target, doc, update, c.requester(request)...)
	if err != nil {
		return checker.Verdict{}, err
	}
	defer end()

	if isGitOps(terms.At(run.input, "scan")) && !c.hasSchema(request.Target, doc) {
		verdict.Unchecked = slices.DeleteFunc(verdict.Unchecked, func(left finding.Unchecked) bool { return left.Reason == finding.NoSchema })
	}

	raised, err := run.raise(ctx, doc, maxFindings)
	if flood, isFlooded := errors.AsType[*floodError](err); isFlooded {
		request.Document = document.NewUnreadable(doc.File, doc.Locate(nil).Line, flood.Error())

		return c.Check(ctx, request)
	}

	if confirm := doc.Notes.ConfirmVersioned; confirm != nil && len(raised) > 0 {
		request.Document.Notes.Versioned, request.Document.Notes.ConfirmVersioned = confirm(), nil

		return c.Check(ctx, request)
	}

	var unsure map[*ast.Term]*document.Gap
	if err == nil {
		unsure, err = c.dependOnGaps(ctx, request.Target, doc, update, raised)
	}

	if err == nil {
		verdict.Findings, err = c.locate(raised, doc, unsure)
	}

	if terms.IsTrue(run.input, "source", "namespace", "ambiguous") {
		verdict.Unchecked = append(verdict.Unchecked, ambiguousNamespaceOf(doc))
	}

	if err == nil && doc.Stage != document.Admission && doc.Stage != document.Ingredient {
		verdict.Facts, err = run.keep(ctx, doc)
	}

	return verdict, err
}

// beginOn starts the evaluation of one document. The target and the update may be nil.
func (c *Checker) beginOn(ctx context.Context, target *cluster.Target, doc document.Document, update *ast.Term, more ...[2]*ast.Term) (run *evaluation, end func(), err error) {
	object := ast.NewTerm(doc.Value)

	notes, err := doc.Source()
	if err != nil {
		return nil, nil, err
	}

	scan, err := scan(object)
	if err != nil {
		return nil, nil, err
	}

	// The API server has applied the real CRD before it calls a webhook.
	if isGitOps(scan) && (doc.Stage == document.Admission || c.hasSchema(target, doc)) {
		scan = leftToSchema(scan, doc)
	}

	if err := addNamespace(notes, target, doc, scan); err != nil {
		return nil, nil, err
	}

	envelope := ast.NewObject(append(more,
		ast.Item(ast.InternedTerm("object"), object),
		ast.Item(ast.InternedTerm("source"), ast.NewTerm(notes)),
		ast.Item(ast.InternedTerm("settings"), c.settings),
		ast.Item(ast.InternedTerm("scan"), scan),
		ast.InternedItem("triaged", true),
	)...)
	if update != nil {
		envelope.Insert(ast.InternedTerm("update"), update)
	}

	run, end = c.begin(ctx, ast.NewTerm(envelope))

	return run, end, nil
}

func scan(object *ast.Term) (result *ast.Term, err error) {
	err = topdown.GetBuiltin("shape.scan")(topdown.BuiltinContext{}, []*ast.Term{object}, func(term *ast.Term) error {
		result = term

		return nil
	})

	return result, err
}
