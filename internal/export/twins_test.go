package export

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/topdown"
	"pgregory.net/rapid"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/export/portability"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// compileForOldestOPA knows none of fleetvet's builtins, so what it compiles cannot fall back on one.
func compileForOldestOPA(sources map[string]string) (*ast.Compiler, error) {
	capabilities, err := ast.LoadCapabilitiesVersion(portability.OldestOPA)
	if err != nil {
		return nil, err
	}

	modules := map[string]*ast.Module{}
	for name, source := range sources {
		if modules[name], err = ast.ParseModuleWithOpts(name, source, ast.ParserOptions{Capabilities: capabilities}); err != nil {
			return nil, err
		}
	}

	compiler := ast.NewCompiler().WithCapabilities(capabilities).WithStrict(true)
	if compiler.Compile(modules); compiler.Failed() {
		return nil, compiler.Errors
	}

	return compiler, nil
}

var compiledTwins = sync.OnceValues(func() (*ast.Compiler, error) {
	var entries []string
	for _, builtin := range builtins.Declarations() {
		entries = append(entries, portability.TwinRoot+"."+builtin.Name)
	}

	portable, err := newEdition(&config.Config{}, Own{})
	if err != nil {
		return nil, err
	}

	modules, err := portable.modules(context.Background(), nil, "", entries...)
	if err != nil {
		return nil, err
	}

	sources := map[string]string{}
	for _, next := range modules {
		sources[next.file] = next.text("")
	}

	return compileForOldestOPA(sources)
})

// function returns nil where the call fails or is undefined, which stock hosts do not tell apart.
type function func(t rapid.TB, args ...*ast.Term) *ast.Term

func twinOf(t *testing.T, builtin string) function {
	t.Helper()

	compiler, err := compiledTwins()
	if err != nil {
		t.Fatal(err)
	}

	params := []string{"input[0]", "input[1]"}[:ast.BuiltinMap[builtin].Decl.Arity()]

	query, err := rego.New(
		rego.Compiler(compiler),
		rego.Query(fmt.Sprintf("[%s.%s(%s)]", portability.TwinRoot, builtin, strings.Join(params, ", "))),
		rego.GenerateJSON(func(term *ast.Term, _ *rego.EvalContext) (any, error) { return term, nil }),
	).PrepareForEval(t.Context())
	if err != nil {
		t.Fatal(err)
	}

	return func(t rapid.TB, args ...*ast.Term) *ast.Term {
		results, err := query.Eval(context.Background(), rego.EvalParsedInput(ast.NewArray(args...)))
		if err != nil {
			t.Fatalf("%s%v: %v", builtin, args, err)
		}

		if len(results) == 0 {
			return nil
		}

		return results[0].Expressions[0].Value.(*ast.Term).Get(ast.InternedTerm(0))
	}
}

func callBuiltin(builtin string, args ...*ast.Term) (result *ast.Term) {
	_ = topdown.GetBuiltin(builtin)(topdown.BuiltinContext{}, args, func(term *ast.Term) error {
		result = term

		return nil
	})

	return result
}

func TestTwinsAgreeWithTheirBuiltins(t *testing.T) {
	portable, err := portability.Load()
	if err != nil {
		t.Fatal(err)
	}

	arguments := twinArguments()

	for _, builtin := range builtins.Declarations() {
		if !portable.HasTwin(builtin.Name) || builtin.Decl.Arity() == 0 {
			continue
		}

		t.Run(builtin.Name, func(t *testing.T) {
			if arguments[builtin.Name] == nil {
				t.Fatal("the twin has no generator of arguments")
			}

			twin := twinOf(t, builtin.Name)

			// Most twins are cheap, and have more corners than rapid's hundred cases reach.
			cases := rapid.SliceOfN(arguments[builtin.Name], 5, 5)
			if builtin.Name == "shape.scan" {
				cases = rapid.SliceOfN(arguments[builtin.Name], 1, 1)
			}

			rapid.Check(t, func(t *rapid.T) {
				for _, args := range cases.Draw(t, "cases") {
					agree(t, builtin.Name, twin, args...)
				}
			})
		})
	}
}

func agree(t rapid.TB, builtin string, twin function, args ...*ast.Term) {
	got, want := twin(t, args...), callBuiltin(builtin, args...)
	if builtin == "shape.scan" {
		got, want = withoutSpared(got, want), withSortedProblems(want)
	}

	if !got.Equal(want) {
		t.Fatalf("%s%.2000s (-Go +twin):\n%s", builtin, fmt.Sprint(args), cmp.Diff(fmt.Sprint(want), fmt.Sprint(got)))
	}
}

// conditional are the aliases with an "if=" in the table of shapes, under which the twin also lists the values that Go spares the rules.
var conditional = []string{"ExceededLimits", "TemplatedSpec", "UnnamedGameContainer"}

// withoutSpared leaves under those aliases only what the Go builtin lists too.
func withoutSpared(twinScan, goScan *ast.Term) *ast.Term {
	twinScan, nodes := twinScan.Copy(), ast.NewObject()

	terms.Object(twinScan, "nodes").Foreach(func(name, listed *ast.Term) {
		items := terms.Items(listed)
		if slices.Contains(conditional, terms.Text(name)) {
			inGo := terms.Items(goScan, "nodes", terms.Text(name))
			items = slices.DeleteFunc(items, func(item *ast.Term) bool { return !slices.ContainsFunc(inGo, item.Equal) })
		}

		if len(items) > 0 {
			nodes.Insert(name, ast.ArrayTerm(items...))
		}
	})
	terms.Object(twinScan).Insert(ast.StringTerm("nodes"), ast.NewTerm(nodes))

	return twinScan
}

// withSortedProblems allows for the twin's walk, which is breadth-first. Rules make sets of them either way.
func withSortedProblems(scan *ast.Term) *ast.Term {
	scan = scan.Copy()
	problems := scan.Get(ast.StringTerm("problems")).Value.(ast.Object)

	for _, kind := range problems.Keys() {
		problems.Insert(kind, ast.NewTerm(problems.Get(kind).Value.(*ast.Array).Sorted()))
	}

	return scan
}

func TestTwinsAgreeAtTheCorners(t *testing.T) {
	const annotationLimit = 256 << 10

	for builtin, calls := range map[string][]string{
		"bigint.sum": {
			`["999999999999999999999999", 1]`, `["1000000000000000000000000", -1]`, `[9223372036854775807, 1]`,
			`["1e999", 0]`, `["1e1000", 0]`, `["1e999999999", 0]`, `["-0", 0]`, `["+5", "0755"]`, `["1_000", 0]`, `[4.32e+08, 10.0]`,
		},
		"bigint.product":     {`[4294967297, 4294967297]`, `[9223372036854775807, 3]`, `["-1e30", 0]`},
		"bigint.cmp":         {`[10.0, 1]`, `[1.5e10, 1.5e1]`, `[18446744073709551617, 18446744073709551616]`},
		"bigint.fits":        {`[9223372036854775807, "int64"]`, `[9223372036854775808, "int64"]`, `[1, "int8"]`},
		"bigint.via_float64": {`[8611686018427387904]`, `[9007199254740993]`, `["1e308"]`, `["1e309"]`},
		"k8s.parse_quantity": {`["0.0009999999999"]`, `["9Ei"]`, `["-9Ei"]`, `["Ti"]`, `["Pi"]`, `["e-10"]`, `[1e+06]`, `["1e100"]`},
		"k8s.is_format": {
			`["timestamp", "0001-01-01T00:00:00Z"]`, `["timestamp", "2100-02-29T00:00:00Z"]`, `["timestamp", "2000-02-29T00:00:00Z"]`,
			`["ip", "::"]`, `["ip", "::ffff:010.0.0.1"]`, `["ip", "1:2:3:4:5:6:7::"]`, `["no-such-format", ""]`,
		},
		"k8s.validate_annotations": {
			`[{"ab": "` + strings.Repeat("é", annotationLimit/2-1) + `"}]`,
			`[{"abc": "` + strings.Repeat("é", annotationLimit/2-1) + `"}]`,
		},
	} {
		twin := twinOf(t, builtin)

		for _, call := range calls {
			var args []*ast.Term

			ast.MustParseTerm(call).Value.(*ast.Array).Foreach(func(arg *ast.Term) { args = append(args, arg) })
			agree(t, builtin, twin, args...)
		}
	}
}

// A float64 turns the largest valid values into 9223372036854776000, so the twin must not call that an overflow.
func TestScanTwinSparesWhatMayBeRoundedInt64(t *testing.T) {
	twin := twinOf(t, "shape.scan")

	for number, overflows := range map[string]bool{
		"9223372036854776000": false, "9.223372036854776e+18": false, "-9223372036854776000": false,
		"9223372036854775808": true, "9223372036854778000": true,
	} {
		scan := twin(t, ast.MustParseTerm(`{"apiVersion": "v1", "kind": "Pod", "spec": {"activeDeadlineSeconds": `+number+`}}`))
		if _, err := scan.Value.Find(ast.MustParseRef("x.problems.overflow")[1:]); (err == nil) != overflows {
			t.Errorf("%s: %v", number, scan.Get(ast.StringTerm("problems")))
		}
	}
}

func TestScanTwinReachesTheBottomOfTheTable(t *testing.T) {
	const unrolledLevels = 20

	var levels func(want shape, above []string) int

	levels = func(want shape, above []string) int {
		if want.Of != nil {
			return 1 + levels(*want.Of, above)
		}

		if slices.Contains(above, want.Name) {
			t.Fatalf("the type %s holds itself, by way of %v", want.Name, above)
		}

		deepest := 0
		for _, field := range shapes().Types[want.Name].Fields {
			deepest = max(deepest, levels(field, append(above, want.Name)))
		}

		return 1 + deepest
	}

	for _, kinds := range shapes().Kinds {
		for _, name := range kinds {
			if got := levels(shape{Name: name}, nil); got > unrolledLevels {
				t.Errorf("%s has %d levels; unroll portable/internal/visits.rego further", name, got)
			}
		}
	}
}
