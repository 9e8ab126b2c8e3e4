package fleetvet.rules.argo.server_url_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.argo.server_url as rule

test_servers[server] if {
	some server, want in {"in-cluster": 1, "https://kubernetes.default.svc": 0, "{{server}}": 0}
	count(rule.findings) == want with input as fixture.argo("Application", "lobby", {"destination": {"server": server}})
}
