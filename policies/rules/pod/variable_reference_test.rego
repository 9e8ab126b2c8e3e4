package fleetvet.rules.pod.variable_reference_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.variable_reference as rule

test_references[name] if {
	host := {"name": "HOST", "value": "cache"}
	url := {"name": "URL", "value": "redis://$(HOST)"}
	some name, [fields, want] in {
		"in order": [{"env": [host, url]}, []],
		"too late": [{"env": [url, host]}, ["before it is defined"]],
		"misspelt": [{"env": [host, {"name": "URL", "value": "$(HSOT)"}]}, [`did you mean "HOST"?`]],
		"from envFrom": [{"env": [url], "envFrom": [{"secretRef": {"name": "cache"}}]}, []],
		"an argument": [{"args": ["--host=$(HOST)"]}, ["is not defined"]],
		"a defined argument": [{"args": ["--host=$(HOST)"], "env": [host]}, []],
		"escaped": [{"args": ["$$(HOST)"]}, []],
		"after an escape": [{"args": ["$$$(HOST)"]}, ["is not defined"]],
		"a shell's command": [{"command": ["sh", "-c", "echo $(date)"]}, []],
		"of a Service": [{"args": ["$(CACHE_SERVICE_HOST)"]}, []],
	}
	found := rule.findings with input as fixture.pod_with_container(fields)
	fixture.says(found, want)
}
