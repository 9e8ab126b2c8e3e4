package guard_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/internal/checker/rules/guard"
)

// grammar gives, for each word in capitals, the texts that may take its place. A body binds x and y first.
var grammar = map[string][]string{
	"CONSTANT": {`"a"`, `"a/b"`, `""`, `1`, `2`, `true`, `false`},
	"KEY":      {`.a`, `.b`, `[0]`, `[1]`},
	"SOURCE":   {`input`, `input.a`, `input.b`, `object.get(input, "a", CONSTANT)`},
	"VALUE":    {`x`, `y`, `xKEY`, `yKEY`, `inputKEY`, `inputKEYKEY`, `CONSTANT`},
	"BIND":     {`x := SOURCE; y := SOURCE`, `some x in SOURCE; y := x`, `some y, x in SOURCE`, `[x, y] := SOURCE`},
	"TEST": {
		`VALUE`, `VALUE == VALUE`, `VALUE != VALUE`, `VALUE in {CONSTANT, CONSTANT}`, `VALUE in VALUE`, `VALUE > 1`, `count(VALUE) > 1`,
		`startswith(VALUE, "a")`, `regex.match("b$", VALUE)`, `split(VALUE, "/")[1] == VALUE`, `object.get(VALUE, "a", CONSTANT) == VALUE`,
	},
	"LITERAL": {`TEST`, `not TEST`},
	"BODY":    {`LITERAL`, `LITERAL; LITERAL`},
	"USE":     {`LITERAL`, `rule`, `test(VALUE, VALUE)`, `choice(VALUE, VALUE) == CONSTANT`, `not rule`, `not test(VALUE, VALUE)`, `not choice(VALUE, VALUE)`},
	"DATA":    {`CONSTANT`, `CONSTANT`, `[DATA, DATA]`, `[]`, `{"a": DATA}`, `{"b": DATA}`, `{"a": CONSTANT, "b": CONSTANT}`},
	"INPUT":   {`{"a": DATA}`, `{"b": DATA}`, `{"a": DATA, "b": DATA}`},
}

const randomModule = `package p
rule if { BIND; BODY }
rule if { BIND; BODY }
test(x, y) if { BODY }
choice(x, y) := CONSTANT if { BODY } else := CONSTANT if { BODY } else := VALUE
body if { BIND; USE; USE }
`

var nonterminal = regexp.MustCompile(`CONSTANT|KEY|SOURCE|VALUE|BIND|TEST|LITERAL|BODY|USE|DATA|INPUT`)

func expand(random *rand.Rand, text string) string {
	return nonterminal.ReplaceAllStringFunc(text, func(word string) string {
		return expand(random, grammar[word][random.IntN(len(grammar[word]))])
	})
}

func TestNoGuardRulesOutARandomBodyThatHolds(t *testing.T) {
	random, outcomes := rand.New(rand.NewPCG(1, 2)), map[string]int{}

	for range 500 {
		module := expand(random, randomModule)

		// The type checker would refuse most of these.
		compiler := ast.NewCompiler().WithSkipStages(ast.StageCheckTypes)
		if compiler.Compile(map[string]*ast.Module{"p.rego": ast.MustParseModule(module)}); compiler.Failed() {
			t.Fatal(module, compiler.Errors)
		}

		query, err := rego.New(rego.Compiler(compiler), rego.Query("data.p.body"), rego.StrictBuiltinErrors(true)).PrepareForEval(t.Context())
		if err != nil {
			t.Fatal(module, err)
		}

		index := guard.NewIndex(compiler)
		condition := index.Add(compiler.GetRulesExact(ast.MustParseRef("data.p.body"))[0].Body)

		for range 20 {
			input := ast.MustParseTerm(expand(random, "INPUT"))
			results, _ := query.Eval(t.Context(), rego.EvalParsedInput(input.Value))

			seen := index.Observe(input)
			allowed := seen.Allows(condition)
			seen.Release()

			if outcomes[fmt.Sprint(results.Allowed(), allowed)]++; results.Allowed() && !allowed {
				t.Fatalf("the guard rules out %v, on which this holds:\n%s", input, strings.TrimSpace(module))
			}
		}
	}

	if holds, ruledOut := outcomes["true true"], outcomes["false false"]; holds < 200 || ruledOut < 200 {
		t.Errorf("%d bodies held and %d were ruled out, which is too few to show anything", holds, ruledOut)
	}
}
