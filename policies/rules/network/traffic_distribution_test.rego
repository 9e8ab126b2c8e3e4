package fleetvet.rules.network.traffic_distribution_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.traffic_distribution as rule

test_boundaries[name] if {
	some name, [value, minor, gates, want] in {
		"PreferClose": ["PreferClose", 33, {}, 0],
		"too early": ["PreferSameZone", 33, {}, 1],
		"on by default": ["PreferSameNode", 34, {}, 0],
		"switched on": ["PreferSameNode", 33, {"PreferSameTrafficDistribution": true}, 0],
		"a gate that does not exist yet": ["PreferSameNode", 32, {"PreferSameTrafficDistribution": true}, 1],
		"switched off": ["PreferSameNode", 34, {"PreferSameTrafficDistribution": false}, 1],
		"a gate that is locked": ["PreferSameNode", 35, {"PreferSameTrafficDistribution": false}, 0],
	}
	service := fixture.on_kubernetes(fixture.service({"trafficDistribution": value}), minor)
	count(rule.findings) == want with input as fixture.with_kubernetes_gates(service, gates)
}
