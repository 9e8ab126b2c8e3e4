package fleetvet.rules.update.no_effect_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.update.no_effect as rule

serving(image) := {"template": {"spec": {"containers": [{"name": "game", "image": image}]}}}

test_a_game_server[name] if {
	some name, [annotations, want] in {
		"is edited": [{}, {["spec", "template", "spec", "containers", 0, "image"]}],
		"is forced, but never refused": [
			{"kustomize.toolkit.fluxcd.io/force": "enabled"},
			{["spec", "template", "spec", "containers", 0, "image"]},
		],
		"is replaced each time": [{"argocd.argoproj.io/sync-options": "Force=true,Replace=true"}, set()],
		"has no Pod": [{"agones.dev/dev-address": "192.0.2.1"}, set()],
	}

	edited := fixture.update_of_spec("agones.dev/v1 GameServer", serving("a"), serving("b"))
	fixture.places(rule.findings) == want with input as fixture.with_annotations(edited, annotations)
}

test_a_service_stays_headless if {
	edited := fixture.update_of_spec("v1 Service", {"type": "ClusterIP", "clusterIP": "None"}, {"type": "ClusterIP"})
	fixture.places(rule.findings) == {["spec", "clusterIP"]} with input as edited
}

test_a_service_account[name] if {
	some name, [written, want] in {
		"is removed": [{}, 1],
		"changes under its old name": [{"serviceAccount": "b"}, 1],
		"stays": [{"serviceAccountName": "a"}, 0],
	}

	kept := {"template": {"spec": {"serviceAccountName": "a"}}}
	edited := fixture.update_of_spec("apps/v1 Deployment", kept, {"template": {"spec": fixture.pod_spec(written)}})
	count(rule.findings) == want with input as object.union(edited, {"update": {"new": {"spec": kept}}})
}
