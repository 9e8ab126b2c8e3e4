package fleetvet.rules.across.healed_replicas_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.healed_replicas as rule

test_fleets[name] if {
	counted := fixture.fleet({"spec": {"replicas": 2}})
	once := fixture.changed(counted, {"metadata": {"annotations": {"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}}})
	some name, [fleet, heals, want] in {
		"healed": [counted, true, 1],
		"applied by hand": [counted, false, 0],
		"without replicas": [json.remove(counted, ["object/spec/replicas"]), true, 0],
		"only created": [once, true, 0],
	}
	given := [fixture.with_source(fleet, {"applied": {"heals": heals}}), fixture.autoscaler(fixture.buffer_policy({}))]
	count(rule.findings) == want with input as fixture.repository("healed_replicas", {"arena.yaml": given})
}
