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

is_plain if {
	given := input.meta
	not given.prefix
	regex.match("^[a-z]+$", given.name)
	startswith(object.get(given, "space", "default"), "d")
}

has_host if {
	some port in input.ports
	port.host
}

default is_on := true

is_on := false if input.off

is_short(name) if count(name) == 1

is_short("ab")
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
		{`{"A": input.a, "B": input.b}[input.kind]`, `{"kind": "B", "a": 1, "b": 1}`, holds},
		{`{"A": input.a, "B": input.b}[input.kind]`, `{"kind": "C", "a": 1, "b": 1}`, ruledOut},
		{`not input.a`, `{}`, holds},
		{`not input.a`, `{"a": false}`, holds},
		{`not input.a`, `{"a": 0}`, ruledOut},
		{`not input.a.b`, `{"a": "text"}`, holds},
		{`not input.a[1]`, `{"a": [1]}`, holds},
		{`not input.a[1]`, `{"a": [1, 2]}`, ruledOut},
		{`some p in input.ports; not p.host`, `{"ports": [{"host": 1}, {}]}`, holds},
		{`some p in input.ports; not p.host`, `{"ports": [{"host": 1}]}`, ruledOut},
		{`some p in ports; not p.port.host`, `{"ports": [{}]}`, holds},
		{`some p in input.ports; not p`, `{"ports": [false]}`, holds},
		{`not input.kind == "A"`, `{}`, holds},
		{`not input.kind == "A"`, `{"kind": "A"}`, ruledOut},
		{`not input.kind in {"A"}`, `{"kind": "B"}`, holds},
		{`not input.kind in {"A"}`, `{"kind": "A"}`, ruledOut},
		{`not input.a == input.b`, `{"a": 1, "b": 2}`, holds},
		{`[a, _] := input.pair; not a == input.b`, `{"pair": [1, 1], "b": 2}`, holds},
		{`not is_fleet`, `{"kind": "Pod"}`, holds},
		{`not is_fleet`, `{"kind": "Fleet"}`, ruledOut},
		{`not is_fleet with input.kind as "Pod"`, `{"kind": "Fleet"}`, holds},
		{`not is_plain`, `{"meta": {"name": "a"}}`, ruledOut},
		{`not is_plain`, `{}`, holds},
		{`not is_plain`, `{"meta": {}}`, holds},
		{`not is_plain`, `{"meta": {"name": "A"}}`, holds},
		{`not is_plain`, `{"meta": {"name": 1}}`, holds},
		{`not is_plain`, `{"meta": {"name": "a", "prefix": "p"}}`, holds},
		{`not is_plain`, `{"meta": {"name": "a", "space": "x"}}`, holds},
		{`not has_host`, `{"ports": []}`, holds},
		{`not is_on`, `{"off": true}`, holds},
		{`not mode`, `{"mode": false}`, holds},
		{`not by_name.a`, `{"ports": [{"name": "b"}]}`, holds},
		{`not is_short(input.name)`, `{"name": "abc"}`, holds},
		{`not is_short(input.name)`, `{"name": "a"}`, ruledOut},
		{`not is_short(input.name)`, `{"name": "ab"}`, possible},
		{`input.kind != "A"`, `{"kind": "B"}`, holds},
		{`input.kind != "A"`, `{"kind": "A"}`, ruledOut},
		{`input.n != 1`, `{"n": 1.0}`, ruledOut},
		{`some p in input.ports; regex.match("^a", p.name)`, `{"ports": [{"name": "b"}, {"name": "a"}]}`, holds},
		{`some p in input.ports; regex.match("^a", p.name)`, `{"ports": [{"name": "b"}]}`, ruledOut},
		{`regex.match(input.pattern, input.name)`, `{"pattern": "a", "name": "b"}`, possible},
		{`count(json.marshal(input.a)) > 4`, `{"a": "abc"}`, holds},
		{`count(json.marshal(input.a)) > 4`, `{"a": "ab"}`, ruledOut},
		{`count(input.a)`, `{"a": []}`, holds},
		{`some part in split(input.a, "/"); part == "x"`, `{"a": "w/x"}`, holds},
		{`some part in split(input.a, "/"); part == "x"`, `{"a": "w/y"}`, ruledOut},
		{`split(input.a, "/")[0] == "x"`, `{"a": "x/y"}`, holds},
		{`split(input.a, "/")[0] == "x"`, `{"a": "w/x"}`, ruledOut},
		{`first(input.x) == "v"`, `{"x": {"a": false, "b": "v"}}`, holds},
		{`first(input.x) == "v"`, `{"x": {"a": "u", "b": "v"}}`, ruledOut},
		{`some x in input.xs; first(x) == "v"`, `{"xs": [{"a": "u"}, {"b": "v"}]}`, holds},
		{`endswith(mode, "ne")`, `{}`, holds},
		{`endswith(mode, "x")`, `{"mode": "y"}`, ruledOut},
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
		{`some key, _ in input.x; contains(key, "/")`, `{"x": {"a": 1, "b/c": 1}}`, holds},
		{`some key, _ in input.x; contains(key, "/")`, `{"x": {"a": "b/c"}}`, ruledOut},
		{`some index, _ in input.x; index > 0`, `{"x": [0, 0]}`, holds},
		{`some index, _ in input.x; index > 0`, `{"x": [1]}`, ruledOut},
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
