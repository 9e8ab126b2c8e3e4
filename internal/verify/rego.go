package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/tester"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// runRego uses OPA's own runner. Unlike "opa test" it loads only --data as data, so fixtures may lie beside the tests.
func runRego(ctx context.Context, options Options, selection filter) ([]Outcome, error) {
	program, err := conftest.Compile(options.Policies)
	if err != nil {
		return nil, err
	}

	results, err := tester.NewRunner().
		SetCompiler(program.Compiler).SetModules(program.Modules).SetStore(program.Store).
		AddCustomBuiltins(conftest.Builtins).RaiseBuiltinErrors(options.BuiltinErrors).
		CapturePrintOutput(true).EnableTracing(options.Policies.Trace).
		RunTests(program.Limits.In(ctx), nil)
	if err != nil {
		return nil, fmt.Errorf("running the tests: %w", err)
	}

	var outcomes []Outcome

	for result := range results {
		namespace := strings.TrimPrefix(result.Package, "data.")
		if patterns := options.Policies.Namespaces; (len(patterns) == 0 || conftest.IsSelected(namespace, patterns...)) && selection(namespace, result.Name) {
			outcomes = append(outcomes, outcomeOf(namespace, result))
			logTest(result, options.Policies.Log)
		}
	}

	slices.SortStableFunc(outcomes, func(a, b Outcome) int { return finding.CompareLocations(a.At, b.At) })

	return outcomes, nil
}

func outcomeOf(namespace string, result *tester.Result) Outcome {
	outcome := Outcome{
		At:    finding.Location{File: result.Location.File, Position: finding.Position{Line: result.Location.Row}},
		Group: namespace, Name: result.Name,
	}

	switch {
	case result.Error != nil:
		outcome = outcome.failed(result.Error)
	case result.Skip:
		outcome.Status, outcome.Why = Skipped, "it is marked todo"
	case result.Fail:
		outcome.Status, outcome.Why = Failed, "the rule is false or undefined"+failedCases(result)
	}

	return outcome
}

// failedCases names those of a test with parameters, such as test_names[note].
func failedCases(result *tester.Result) string {
	var names []string

	for name, one := range result.SubResults.Iter {
		if one.Fail && len(one.SubResults) == 0 {
			names = append(names, strings.Join(name, "/"))
		}
	}

	if names == nil {
		return ""
	}

	return " for " + strings.Join(names, ", ")
}

func logTest(result *tester.Result, log func([]string)) {
	if log == nil {
		return
	}

	(&checker.Transcript{Steps: new(topdown.BufferTracer(result.Trace))}).Send(log, result.Name, ast.NullValue)

	for line := range strings.Lines(string(result.Output)) {
		log([]string{result.Name + ": " + strings.TrimSuffix(line, "\n")})
	}
}
