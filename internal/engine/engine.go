// Package engine compiles the rules once, evaluates documents, and gives each
// finding its id, severity and position.
package engine

import (
	"context"
	"fmt"
	"maps"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/manifest"
)

func init() { builtins.Register() }

// Engine holds the compiled rules. It is safe for concurrent use.
type Engine struct {
	catalog  *catalog.Catalog
	settings *ast.Term
	query    rego.PreparedEvalQuery
}

// Modules returns the built-in policy, with the module that tells it the configuration.
func Modules(cfg *config.Config) (map[string]*ast.Module, error) {
	rules, err := catalog.Load()
	if err != nil {
		return nil, err
	}

	modules := maps.Clone(rules.Modules)
	modules["configured.rego"], err = ast.ParseModule("configured.rego", Configured(rules.Rules, cfg))

	return modules, err
}

// Configured writes the module fleetvet.configured: those of the rules that are on, and the settings.
func Configured(rules []catalog.Rule, cfg *config.Config) string {
	text := "package fleetvet.configured\n\nrules := {\n"

	for _, rule := range rules {
		if severity, on := cfg.Severity(rule); on {
			text += fmt.Sprintf("\t%q: {\"family\": %q, \"name\": %q, \"severity\": %q, \"partial\": %t},\n",
				rule.ID, rule.Package[0], rule.Package[1], severity, rule.Partial)
		}
	}

	return text + "}\n\nsettings := " + cfg.Settings().String() + "\n"
}

// New compiles the rules under a configuration.
func New(ctx context.Context, cfg *config.Config) (*Engine, error) {
	rules, err := catalog.Load()
	if err != nil {
		return nil, err
	}

	modules, err := Modules(cfg)
	if err != nil {
		return nil, err
	}

	options := []func(*rego.Rego){
		rego.Query("[data.fleetvet.router.findings, [f | f := data.fleetvet.lib.facts.kept]]"),
		rego.StrictBuiltinErrors(true),
		rego.GenerateJSON(func(term *ast.Term, _ *rego.EvalContext) (any, error) { return term, nil }),
	}
	for _, module := range modules {
		options = append(options, rego.ParsedModule(module))
	}

	query, err := rego.New(options...).PrepareForEval(ctx)
	if err != nil {
		return nil, err
	}

	return &Engine{catalog: rules, settings: ast.NewTerm(cfg.Settings()), query: query}, nil
}

// Verdict is what the rules say about one document.
type Verdict struct {
	Findings []Finding
	// Facts is what the rules across objects need to know of it, or nil.
	Facts *ast.Term
}

// Check evaluates one document.
func (e *Engine) Check(ctx context.Context, doc *manifest.Document) (Verdict, error) {
	raised, facts, err := e.evaluate(ctx, ast.NewObject(
		ast.Item(ast.InternedTerm("object"), ast.NewTerm(doc.Value)),
		ast.Item(ast.InternedTerm("source"), ast.NewTerm(doc.Source())),
		ast.Item(ast.InternedTerm("settings"), e.settings),
	))
	if err != nil {
		return Verdict{}, err
	}

	verdict := Verdict{Facts: facts}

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

	raised, _, err := e.evaluate(ctx, ast.NewObject(
		ast.Item(ast.InternedTerm("objects"), ast.ArrayTerm(objects...)),
		ast.Item(ast.InternedTerm("settings"), e.settings),
	))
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

func (e *Engine) evaluate(ctx context.Context, envelope ast.Value) (raised []*ast.Term, facts *ast.Term, err error) {
	results, err := e.query.Eval(ctx, rego.EvalParsedInput(envelope))
	if err != nil {
		return nil, nil, err
	}

	result, _ := results[0].Expressions[0].Value.(*ast.Term)
	set, _ := result.Get(ast.InternedTerm(0)).Value.(ast.Set)

	return set.Slice(), result.Get(ast.InternedTerm(1)).Get(ast.InternedTerm(0)), nil
}
