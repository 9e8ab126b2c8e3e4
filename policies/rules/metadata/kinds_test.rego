package fleetvet.rules.metadata.kinds_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.kinds as rule

test_wording if {
	fields := {"apiVersion": "apps/v1", "kind": "Deploymnet"}
	found := rule.findings with input as fixture.named(fields)
	fixture.messages(found) == {`apps/v1 has no kind "Deploymnet"; did you mean "Deployment"? (refused on apply)`}
}

test_cases[name] if {
	some name, [fields, want] in {
		"slip": [{"apiVersion": "apps/v1", "kind": "Deploymnet"}, ["kind"]],
		"lower case": [{"apiVersion": "v1", "kind": "configmap"}, ["kind"]],
		"no group": [{"apiVersion": "v1", "kind": "Deployment"}, ["apiVersion"]],
		"removed version": [{"apiVersion": "batch/v1beta1", "kind": "CronJob"}, ["apiVersion"]],
		"kubeconfig": [{"apiVersion": "v1", "kind": "Config"}, []],
		"same name elsewhere": [{"apiVersion": "serving.knative.dev/v1", "kind": "Service"}, []],
	}
	found := rule.findings with input as fixture.named(fields)
	fixture.ends(found) == want
}
