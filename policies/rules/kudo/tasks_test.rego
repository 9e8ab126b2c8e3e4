package fleetvet.rules.kudo.tasks_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.tasks as rule

operator(fields) := {"object": fields, "source": {"role": "kudo-operator"}}

with_task(task) := operator({
	"tasks": [object.union({"name": "a"}, task)],
	"plans": {"deploy": {"phases": [{"steps": [{"tasks": ["a"]}]}]}},
})

piping(pipes) := {"kind": "Pipe", "spec": {"pod": "pod.yaml", "pipe": pipes}}

pipe := {"file": "/a", "kind": "Secret", "key": "a"}

test_tasks[name] if {
	some name, [task, want] in {
		"a dummy": [{"kind": "Dummy"}, 0],
		"another name": [{"kind": "Dummy", "name": "b"}, 1],
		"an unknown kind": [{"kind": "apply"}, 1],
		"no resources": [{"kind": "Delete", "spec": {"resources": []}}, 1],
		"a toggle without its parameter": [{"kind": "Toggle", "spec": {"Resources": ["a.yaml"]}}, 1],
		"a pipe": [piping([pipe]), 0],
		"a key twice": [piping([pipe, pipe]), 1],
		"a key with a dot": [piping([object.union(pipe, {"key": "a.b"})]), 1],
		"two files": [piping([object.union(pipe, {"envFile": "/b"})]), 1],
		"another kind of pipe": [piping([object.union(pipe, {"kind": "Pod"})]), 1],
	}
	found := rule.findings with input as with_task(task)
	count(fixture.messages(found)) == want
}

test_default_of_a_toggle[written] if {
	some written, want in {"true": set(), "on": {["parameters", 0, "default"]}}
	found := rule.findings with input as fixture.with_source(
		fixture.kudo_parameter({"default": written}),
		fixture.kudo_use("SIZE", "toggle"),
	)
	{finding.path | some finding in found} == want
}

test_a_strategy_in_capitals if {
	found := rule.findings with input as operator({"plans": {"deploy": {"strategy": "Serial", "phases": []}}})
	`strategy "Serial" does not put its parts in order (KUDO runs them in parallel)` in fixture.messages(found)
}
