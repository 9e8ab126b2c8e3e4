package fleetvet.rules.references.scale_target_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.scale_target as rule

together(documents) := fixture.repository("references/scale_target", {"all.yaml": documents})

to(target) := fixture.scaler(target, {})

test_targets[name] if {
	arena := fixture.workload({})
	some name, [documents, want] in {
		"right": [[arena, to({})], []],
		"an old version": [[arena, to({"apiVersion": "apps/v1beta2"})], []],
		"an old group": [[to({"apiVersion": "extensions/v1beta1"})], ["in the group apps"]],
		"a misspelt group": [[arena, to({"apiVersion": "app/v1"})], [`not in "app"`]],
		"another kind": [[fixture.workload({"kind": "StatefulSet"}), to({})], ["is a StatefulSet, not a Deployment"]],
		"a version that is not served": [
			[fixture.workload({"kind": "StatefulSet"}), fixture.workload({"apiVersion": "apps/v1beta1"}), to({})],
			[],
		],
		"a slip": [[arena, to({"name": "arenas"})], ["did you mean"]],
		"merely absent": [[arena, to({"name": "lobby"})], []],
		"absent from its chart": [
			[arena, fixture.with_source(to({"name": "lobby"}), {"applied": {"tool": "helm"}})],
			[`the release has no Deployment named "lobby", only "arena"`],
		],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}
