package fleetvet.rules.kustomize.replaced_list_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.replaced_list as rule

test_names_what_each_item_loses if {
	note := {"path": ["spec", "containers"], "lost": {"game": ["args", "env"]}}
	found := rule.findings with input as {"source": {"build": {"replaced": [note]}}}
	some message in fixture.messages(found)
	startswith(message, `the patch replaces all of containers, so "game" loses args, env (`)
}
