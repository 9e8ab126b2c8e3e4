package rules

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/rules/guard"
	"github.com/fleetvet/fleetvet/internal/snapshot"
	"github.com/fleetvet/fleetvet/policies"
)

// compileSnapshot compiles the embedded Rego, derives its guards, and returns what program.snapshot must hold.
func compileSnapshot() ([]byte, error) {
	modules, err := catalog.Modules(policies.Files)
	if err != nil {
		return nil, err
	}

	rules, err := catalog.Describe(modules)
	if err != nil {
		return nil, err
	}

	compiler, err := compile(modules)
	if err != nil {
		return nil, err
	}

	var (
		index  = guard.NewIndex(compiler)
		guards []guard.Guard
		counts []int
	)

	for _, rule := range rules {
		for _, set := range sets {
			all := definitions(compiler.Modules[rule.File], set)
			counts = append(counts, len(all))

			for _, definition := range all {
				guards = append(guards, index.Add(asQuery(definition)))
			}
		}
	}

	var w snapshot.Writer

	w.Program(compiler)
	index.Write(&w, guards)

	for _, count := range counts {
		w.Int(count)
	}

	return w.Bytes()
}

// provenStages only look for mistakes. The policy is embedded and its tests
// run every stage, so a user need not wait for these.
var provenStages = []ast.StageID{
	ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports,
	ast.StageCheckVoidCalls, ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs,
	ast.StageCheckSafetyRuleHeads, ast.StageSetGraph, ast.StageCheckRecursion, ast.StageCheckTypes,
	ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins, ast.StageBuildRequiredCapabilities,
}

// idleStages rewrite print calls, METADATA and tests, none of which the embedded policy needs compiled.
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
