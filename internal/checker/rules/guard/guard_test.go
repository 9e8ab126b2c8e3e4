package guard_test

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/fleetvet/fleetvet/internal/checker/rules/guard"
)

const library = `package p

ports contains {"port": port, "policy": object.get(port, "policy", "Dynamic")} if some port in input.ports

by_name[port.name] := port if some port in input.ports

default minor := 57

minor := input.minor

default mode := "none"

mode := input.mode

first(x) := x.a if x.a
else := x.b

is_fleet if input.kind == "Fleet"

is_fleet if input.kind == "GameServerSet"
`

func TestGuards(t *testing.T) {
	const (
		ruledOut = "ruled out"
		possible = "possible, with no result"
		holds    = "holds"
	)

	for _, c := range []struct{ body, input, want string }{
		{`input.a.b`, `{"a": {"b": 1}}`, holds},
		{`input.a.b`, `{"a": {}, "b": 1}`, ruledOut},
		{`not input.a`, `{}`, holds},
		{`some p in input.ports; p.host`, `{"ports": [{}, {"host": 1}]}`, holds},
		{`some p in input.ports; p.host`, `{"ports": [{}]}`, ruledOut},
		{`input.ports[1].host`, `{"ports": [{"host": 1}, {}]}`, possible},
		{`input.kind in {"A", "B"}`, `{"kind": "B"}`, holds},
		{`input.kind in {"A", "B"}`, `{"kind": "C"}`, ruledOut},
		{`input.n == 1`, `{"n": 1.0}`, holds},
		{`input.n in {1, 3}`, `{"n": 3}`, holds},
		{`input.n in {1, 3}`, `{"n": 2}`, ruledOut},
		{`input.n > 1`, `{"n": 2}`, holds},
		{`input.n > 1`, `{"n": 1}`, ruledOut},
		{`input.n > 1`, `{"n": 1.5}`, holds},
		{`input.n > 1`, `{"n": 99999999999999999999}`, holds},
		{`input.n > 1`, `{"n": "0"}`, holds},
		{`input.n >= 1`, `{"n": 1}`, holds},
		{`input.n >= 1`, `{"n": 0}`, ruledOut},
		{`input.n < 1`, `{"n": 1}`, ruledOut},
		{`input.n < 1`, `{"n": null}`, holds},
		{`input.n <= 1`, `{"n": 1}`, holds},
		{`input.n <= 1`, `{"n": 2}`, ruledOut},
		{`minor < 54`, `{}`, ruledOut},
		{`minor < 54`, `{"minor": 53}`, holds},
		{`minor >= 54`, `{}`, holds},
		{`1 > input.n`, `{"n": 0}`, holds},
		{`x := input.n > 1; x == false`, `{"n": 0}`, holds},
		{`x := input.kind == "A"; x == false`, `{"kind": "B"}`, holds},
		{`is_fleet`, `{"kind": "GameServerSet"}`, holds},
		{`is_fleet`, `{"kind": "Pod"}`, ruledOut},
		{`is_fleet with input.kind as "Fleet"`, `{}`, holds},
		{`mode == "none"`, `{}`, holds},
		{`mode == "x"`, `{"mode": "y"}`, ruledOut},
		{`some p in ports; p.policy == "Dynamic"`, `{"ports": [{}]}`, holds},
		{`some p in ports; p.policy == "Static"`, `{"ports": [{}]}`, ruledOut},
		{`some p in ports; p.port.host`, `{"ports": [{"name": "a"}]}`, ruledOut},
		{`count(ports) == 0`, `{}`, holds},
		{`by_name.a.host`, `{"ports": [{"name": "a", "host": 1}]}`, holds},
		{`by_name.a.host`, `{"ports": [{"name": "a"}]}`, ruledOut},
		{`first(input.x) == "v"`, `{"x": {"b": "v"}}`, holds},
		{`first(input.x)`, `{"x": {"c": "v"}}`, ruledOut},
		{`some key in ["a", "b"]; input.x[key]`, `{"x": {"b": 1}}`, holds},
		{`some key in ["a", "b"]; input.x[key]`, `{"x": {"c": 1}}`, ruledOut},
		{`some key, _ in {"a": 1}; input.x[key]`, `{"x": {"a": 1}}`, holds},
		{`some key, _ in {"a": 1}; input.x[key]`, `{"x": {"c": 1}}`, ruledOut},
		{`[p | some p in input.ports] == []`, `{}`, holds},
		{`some x in [p.host | some p in input.ports]; x`, `{"ports": [{}]}`, ruledOut},
		{`every p in input.ports { p.host }`, `{"ports": []}`, holds},
		{`[a, b] := input.pair; a == b`, `{"pair": [1, 1]}`, holds},
		{`object.get(input, ["a", "b"], {}).c`, `{"a": {"b": {"c": 1}}}`, holds},
		{`object.get(input, ["a", "b"], {}).c`, `{"a": {"b": {}}}`, ruledOut},
		{`some x in array.concat(input.a, input.b); x.k`, `{"a": [], "b": [{"k": 1}]}`, holds},
	} {
		t.Run(c.body+" on "+c.input, func(t *testing.T) {
			compiler := ast.MustCompileModules(map[string]string{"p.rego": library + "\nbody if { " + c.body + " }"})
			input := ast.MustParseTerm(c.input)

			results, err := rego.New(rego.Compiler(compiler), rego.Query("data.p.body"), rego.ParsedInput(input.Value)).Eval(t.Context())
			if err != nil {
				t.Fatal(err)
			}

			if results.Allowed() != (c.want == holds) {
				t.Fatalf("the case is wrong: OPA gives %v", results)
			}

			index := guard.NewIndex(compiler)
			condition := index.Add(compiler.GetRulesExact(ast.MustParseRef("data.p.body"))[0].Body)

			if allowed := index.Observe(input).Allows(condition); allowed == (c.want == ruledOut) {
				t.Errorf("allowed = %t, want: %s", allowed, c.want)
			}
		})
	}
}
