package fleetvet.rules.kustomize.variables_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kustomize.variables as rule

test_quotes_the_value if {
	source := {"build": {"variables": [["metadata", "name"]]}}
	found := rule.findings with input as {"object": {"metadata": {"name": "${APP}"}}, "source": source}
	some message in fixture.messages(found)
	startswith(message, `"${APP}" still holds a variable`)
}
