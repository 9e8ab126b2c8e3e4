package fleetvet.rules.references.near_miss_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.near_miss as rule

together(documents) := fixture.repository("references/near_miss", {"all.yaml": documents})

map(name) := fixture.core("ConfigMap", name, {"data": {"a": "b"}})

reader(name) := fixture.deployment_with_container({"envFrom": [{"configMapRef": {"name": name}}]})

test_names[name] if {
	[here, there] := [fixture.in_namespace(reader("maps"), "a"), fixture.in_namespace(map("maps"), "b")]
	copied := fixture.changed(there, {"metadata": {"annotations": {"replicator.example/replicate-to": "a"}}})
	rbac := "rbac.authorization.k8s.io/v1"
	binding := fixture.named({"apiVersion": rbac, "kind": "RoleBinding", "roleRef": {"kind": "Role", "name": "arenas"}})
	some name, [documents, want] in {
		"a slip": [[map("game-config"), reader("game-confg")], [`did you mean "game-config"?`]],
		"punctuation": [[map("game-config"), reader("gameconfig")], ["did you mean"]],
		"a suffix": [[map("maps-eu"), reader("maps")], []],
		"a suffix in a chart": [
			[map("maps-eu"), fixture.with_source(reader("maps"), {"applied": {"tool": "helm"}})],
			["maps-eu"],
		],
		"merely absent": [[map("game-config"), reader("maps")], []],
		"a series of numbers": [[map("shard1"), reader("shard2")], []],
		"a series of letters": [[map("zone-a"), reader("zone-b")], []],
		"another's": [[map("player"), reader("players"), fixture.renamed(reader("player"), "lobby")], []],
		"another namespace": [[here, there], [`in the namespace "b", not in "a"`]],
		"copied from there": [[here, copied], []],
		"a role": [[fixture.named({"apiVersion": rbac, "kind": "Role"}), binding], ["grants nothing"]],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}
