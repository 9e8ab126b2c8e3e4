package fleetvet.rules.argo.annotations_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.argo.annotations as rule

applied(metadata, method) := {
	"object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata},
	"source": {"role": "object", "applied": {"tool": "argo", "method": method}},
}

test_no_value if {
	found := rule.findings with input as applied({"annotations": {"owner": null, "team": ""}}, "client-side")
	fixture.messages(found) == {`annotation "owner" has no value (Argo CD syncs nothing of it)`}
}

test_force if {
	forced := {"source": {"applied": {"forced": true}}}
	count(rule.findings) == 1 with input as object.union(applied({}, "server-side"), forced)
	rule.findings == set() with input as object.union(applied({}, "replace"), forced)
}
