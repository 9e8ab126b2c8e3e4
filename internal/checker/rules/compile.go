package rules

import (
	"context"
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/storage"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/rules/guard"
)

// program is the embedded policy, compiled. It does not depend on the configuration.
type program struct {
	catalog  *catalog.Catalog
	compiler *ast.Compiler
	// The store is empty and never written, so one transaction serves every query.
	store       storage.Store
	transaction storage.Transaction

	guards *guard.Index
	// bodies is by rule id.
	bodies map[string]bodies
}

// answer is the variable in which each query leaves its result.
var answer = ast.VarTerm("answer")

// query is a compiled body, with the guard that says when it is worth evaluating.
type query struct {
	body  ast.Body
	guard guard.Guard
	place *ast.Location
	// rule is the id of the rule that has the body.
	rule string
}

// bodies are those of one rule, by the set that they add to.
type bodies struct{ findings, seeks, facts []query }

var loadProgram = sync.OnceValues(newProgram)

func newProgram() (*program, error) {
	known, err := catalog.Load()
	if err != nil {
		return nil, err
	}

	compiler, err := compile(known.Modules)
	if err != nil {
		return nil, err
	}

	p := &program{catalog: known, compiler: compiler, store: inmem.New(), guards: guard.NewIndex(compiler), bodies: map[string]bodies{}}
	if p.transaction, err = p.store.NewTransaction(context.Background()); err != nil {
		return nil, err
	}

	for _, rule := range known.Rules {
		p.bodies[rule.ID] = bodies{findings: p.queries(rule, "findings"), seeks: p.queries(rule, "seeks"), facts: p.queries(rule, "facts")}
	}

	return p, nil
}

// queries returns one for each body of a rule's set.
func (p *program) queries(rule catalog.Rule, set string) []query {
	var queries []query

	for _, definition := range p.compiler.GetRulesExact(p.compiler.Modules[rule.File].Package.Path.Append(ast.InternedTerm(set))) {
		body := slices.Clone(definition.Body)
		body.Append(ast.Equality.Expr(answer, definition.Head.Key))
		queries = append(queries, query{body: body, guard: p.guards.Add(body), place: definition.Location, rule: rule.ID})
	}

	return queries
}

// provenStages only look for mistakes. The policy is embedded and its tests
// run every stage, so a user need not wait for these.
var provenStages = []ast.StageID{
	ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports,
	ast.StageCheckVoidCalls, ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs,
	ast.StageCheckSafetyRuleHeads, ast.StageSetGraph, ast.StageCheckRecursion, ast.StageCheckTypes,
	ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins, ast.StageBuildRequiredCapabilities,
}

// idleStages rewrite what the embedded policy does not hold.
var idleStages = []ast.StageID{
	ast.StageRewritePrintCalls, ast.StageParseMetadataBlocks, ast.StageSetAnnotationSet,
	ast.StageRewriteRegoMetadataCalls, ast.StageRewriteTestRulesForTracing,
}

func compile(modules map[string]*ast.Module) (*ast.Compiler, error) {
	compiler := ast.NewCompiler().
		WithSkipStages(slices.Concat(provenStages, idleStages)...).
		WithStageAfterID(ast.StageResolveRefs, ast.CompilerStageDefinition{Name: "ReadScanFromInput", Stage: readScanFromInput})

	if compiler.Compile(modules); compiler.Failed() {
		return nil, compiler.Errors
	}

	return compiler, nil
}

var (
	views     = ast.MustParseRef("data.fleetvet.lib.views")
	viewsScan = views.Append(ast.StringTerm("scan"))
	inputScan = ast.MustParseRef("input.scan")
)

// readScanFromInput points views.scan, and the views that only name a part of
// it, at input.scan. The checker scans first, so that the guards and OPA's own
// rule index can see the result.
func readScanFromInput(compiler *ast.Compiler) *ast.Error {
	replacements := map[ast.Value]ast.Ref{ast.String("scan"): inputScan}

	for _, rule := range compiler.Modules["lib/views.rego"].Rules {
		if rule.Head.Value == nil || !rule.Body.Equal(ast.NewBody(ast.NewExpr(ast.InternedTerm(true)))) {
			continue
		}

		if part, ok := rule.Head.Value.Value.(ast.Ref); ok && part.HasPrefix(viewsScan) {
			replacements[ast.String(rule.Head.Name)] = inputScan.Concat(part[len(viewsScan):])
		}
	}

	for _, module := range compiler.Modules {
		ast.WalkTerms(module, func(term *ast.Term) bool {
			if ref, ok := term.Value.(ast.Ref); ok && len(ref) > len(views) && ref.HasPrefix(views) {
				if replacement, found := replacements[ref[len(views)].Value]; found {
					term.Value = replacement.Concat(ref[len(views)+1:])
				}
			}

			return false
		})
	}

	return nil
}
