package fleetvet.rules.references.missing_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.missing as rule

cluster(wanted) := fixture.repository("references/missing", {"flux.yaml": [
	fixture.flux_kustomization("storage", {}),
	fixture.flux_kustomization("lobby", {"dependsOn": [wanted]}),
]})

whole(wanted) := fixture.surrounded(cluster(wanted), {"whole_input": true})

test_dependencies[name] if {
	backups := {"name": "backups"}
	some name, [given, want] in {
		"deployed": [whole({"name": "storage"}), []],
		"misspelt": [whole({"name": "storge"}), [`did you mean "storage"?`]],
		"absent": [whole(backups), [`nothing deploys Kustomization "backups"`]],
		"in another namespace": [whole({"name": "storage", "namespace": "games"}), [`"flux-system", not in "games"`]],
		"made by the bootstrap": [whole({"name": "flux-system"}), []],
		"a part of the repository": [cluster(backups), []],
		"perhaps of the same cluster": [fixture.with_holder(whole(backups), "Kustomization", "backups", "unrelated"), []],
		"of another cluster": [fixture.with_holder(whole(backups), "Kustomization", "backups", "sibling"), ["nothing"]],
	}
	found := rule.findings with input as given
	fixture.says(found, want)
}
