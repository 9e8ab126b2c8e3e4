package fleetvet.rules.update.versioned_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.update.versioned_fields as rule

label := ["spec", "selector", "matchLabels", "chart"]

image := ["spec", "template", "spec", "containers", 0, "image"]

test_paths[name] if {
	some name, [type, fields, versioned, want] in {
		"a selector": ["apps/v1 Deployment", {}, [label, image], {label}],
		"a Deployment's image": ["apps/v1 Deployment", {}, [image], set()],
		"a Job's image": ["batch/v1 Job", {}, [image], {image}],
		"a Job with a new name": ["batch/v1 Job", {}, [["metadata", "name"], image], set()],
		"a Job that expires": ["batch/v1 Job", {"spec": {"ttlSecondsAfterFinished": 60}}, [image], set()],
		"a hook": ["batch/v1 Job", {"metadata": {"annotations": {"helm.sh/hook": "pre-upgrade"}}}, [image], set()],
		"a Pod's image": ["v1 Pod", {"spec": fixture.pod_spec({})}, [["spec", "containers", 0, "image"]], set()],
	}

	rendered := fixture.with_source(fixture.envelope(fixture.stored(type, fields)), {"versioned": versioned})
	fixture.places(rule.findings) == want with input as rendered
}

test_leaves_the_upgrade_at_hand_to_the_error if {
	[old, new] := [{"selector": {"matchLabels": {"chart": version}}} | some version in ["1", "2"]]
	rule.findings == set() with input as fixture.with_source(
		fixture.update_of_spec("apps/v1 Deployment", old, new),
		{"versioned": [label]},
	)
}
