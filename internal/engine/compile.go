package engine

import (
	"fmt"
	"maps"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/config"
)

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
	var text strings.Builder

	text.WriteString("package fleetvet.configured\n\nrules := {\n")

	for _, rule := range rules {
		if severity, on := cfg.Severity(rule); on {
			fmt.Fprintf(&text, "\t%q: {\"family\": %q, \"name\": %q, \"severity\": %q, \"partial\": %t},\n",
				rule.ID, rule.Package[0], rule.Package[1], severity, rule.Partial)
		}
	}

	fmt.Fprintf(&text, "}\n\nsettings := %v\n", cfg.Settings())

	return text.String()
}

// provenStages only look for mistakes. The policy is embedded and its tests
// run every stage, so a user need not wait for these.
var provenStages = []ast.StageID{
	ast.StageCheckUnusedImports, ast.StageCheckKeywordOverrides, ast.StageCheckDuplicateImports,
	ast.StageCheckVoidCalls, ast.StageCheckRuleConflicts, ast.StageCheckUndefinedFuncs,
	ast.StageCheckSafetyRuleHeads, ast.StageSetGraph, ast.StageCheckRecursion, ast.StageCheckTypes,
	ast.StageCheckUnsafeBuiltins, ast.StageCheckDeprecatedBuiltins, ast.StageBuildRequiredCapabilities,
}

func compile(modules map[string]*ast.Module) (*ast.Compiler, error) {
	compiler := ast.NewCompiler().
		WithSkipStages(provenStages...).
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
// it, at input.scan. The engine scans first, so that the guards and OPA's own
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
