package fleetvet.rules.pod.probe_port_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.probe_port as rule

test_names[name] if {
	ports := {"ports": [{"name": "http", "containerPort": 80}]}
	some name, [fields, want] in {
		"declared": [{"readinessProbe": {"httpGet": {"port": "http"}}}, []],
		"a number": [{"readinessProbe": {"httpGet": {"port": 81}}}, []],
		"misspelt": [{"readinessProbe": {"httpGet": {"port": "htpp"}}}, [`did you mean "http"?`]],
		"by TCP": [{"livenessProbe": {"tcpSocket": {"port": "admin"}}}, ["never run"]],
		"a hook": [{"lifecycle": {"preStop": {"httpGet": {"port": "admin"}}}}, ["hook fails"]],
		"a hook's own": [{"lifecycle": {"preStop": {"httpGet": {"port": "http"}}}}, []],
		"refused anyway": [{"readinessProbe": {"httpGet": {"port": "80"}}}, []],
	}
	found := rule.findings with input as fixture.pod_with_container(object.union(ports, fields))
	fixture.says(found, want)
}

test_another_container_does_not_count if {
	proxy := fixture.container({"name": "proxy", "ports": [{"name": "http", "containerPort": 80}]})
	game := fixture.container({"startupProbe": {"httpGet": {"port": "http"}}})
	count(rule.findings) == 1 with input as fixture.pod({"containers": [proxy, game]})
}
