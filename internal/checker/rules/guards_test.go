package rules

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker/rules/guard"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/policies"
)

// firings is a tracer that collects, for each rule body, the inputs on which it had a result.
type firings map[string][]*ast.Term

func (firings) Enabled() bool               { return true }
func (firings) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (f firings) TraceEvent(event topdown.Event) {
	if rule, isRule := event.Node.(*ast.Rule); isRule && event.Op == topdown.ExitOp && event.Input() != nil {
		if place := rule.Location.String(); !slices.Contains(f[place], event.Input()) {
			f[place] = append(f[place], event.Input())
		}
	}
}

// traceRegoTests runs the rules' own tests on plain OPA, without guards.
func traceRegoTests(t *testing.T) firings {
	t.Helper()

	modules := map[string]*ast.Module{}

	err := fs.WalkDir(policies.Files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(name, ".rego") && !strings.HasPrefix(name, "portable/") {
			modules[name], err = catalog.Parse(policies.Files, name)
		}

		return err
	})

	compiler := ast.NewCompiler().WithSkipStages(provenStages...)
	if compiler.Compile(modules); err != nil || compiler.Failed() {
		t.Fatal(err, compiler.Errors)
	}

	compiled, err := loadProgram()
	if err != nil {
		t.Fatal(err)
	}

	fired := firings{}

	for _, rule := range compiled.catalog.Rules {
		tests := compiler.Modules[strings.TrimSuffix(rule.File, ".rego")+"_test.rego"].Package.Path

		_, err := topdown.NewQuery(ast.NewBody(ast.Equality.Expr(answer, ast.NewTerm(tests)))).
			WithCompiler(compiler).WithStore(compiled.store).WithTransaction(compiled.transaction).WithQueryTracer(fired).Run(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", rule.ID, err)
		}
	}

	return fired
}

func TestEveryGuardedBodyFiresInItsTestsAndItsGuardThenHolds(t *testing.T) {
	t.Parallel()

	fired := traceRegoTests(t)
	compiled, _ := loadProgram()

	for _, rule := range compiled.catalog.Rules {
		compiler, err := compiled.modules.Load(rule.File)
		if err != nil {
			t.Fatal(err)
		}

		var (
			defined []*ast.Rule
			queries []query
		)

		for _, set := range sets {
			defined, queries = append(defined, definitions(compiler.Modules[rule.File], set)...), append(queries, compiled.bodies[rule.ID][set]...)
		}

		for i, body := range queries {
			place := defined[i].Location

			inputs := fired[place.String()]
			if inputs == nil && body.guard != guard.Always {
				t.Errorf("%s never fires in the rule's tests, so nothing shows that its guard is right", place)
			}

			for _, input := range inputs {
				if !compiled.guards.Observe(withScan(t, input)).Allows(body.guard) {
					t.Errorf("the guard of %s skips an input on which it fires: %.300v", place, input)
				}
			}
		}
	}
}

// withScan adds to an envelope what the checker adds.
func withScan(t *testing.T, envelope *ast.Term) *ast.Term {
	t.Helper()

	object := terms.At(envelope, "object")
	if object == nil {
		return envelope
	}

	scanned, err := scan(object)
	if err != nil {
		t.Fatal(err)
	}

	fields := terms.Object(envelope).Copy()
	fields.Insert(ast.InternedTerm("scan"), scanned)

	return ast.NewTerm(fields)
}
