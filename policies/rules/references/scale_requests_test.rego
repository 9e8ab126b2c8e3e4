package fleetvet.rules.references.scale_requests_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.scale_requests as rule

together(documents) := fixture.repository("references/scale_requests", {"all.yaml": documents})

by(type) := fixture.scaler(
	{},
	{"metrics": [{"type": "Resource", "resource": {"name": "cpu", "target": {"type": type}}}]},
)

test_requests[name] if {
	[bare, share] := [fixture.workload({}), by("Utilization")]
	first := fixture.changed(fixture.scaler({}, {"targetCPUUtilizationPercentage": 80}), {"apiVersion": "autoscaling/v1"})
	some name, [documents, want] in {
		"none": [[bare, share], ["has no cpu request"]],
		"in autoscaling/v1": [[bare, first], ["has no cpu request"]],
		"a request": [[fixture.needing({"requests": {"cpu": 1}}), share], []],
		"a limit": [[fixture.needing({"limits": {"cpu": 1}}), share], []],
		"a default": [[fixture.limited(bare, {"defaultRequest": {"cpu": 1}}), share], []],
		"an amount": [[bare, by("AverageValue")], []],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}
