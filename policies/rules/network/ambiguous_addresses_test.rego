package fleetvet.rules.network.ambiguous_addresses_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.network.ambiguous_addresses as rule

allowing(range) := fixture.service({"loadBalancerSourceRanges": [range]})

test_ranges[range] if {
	some range, want in {
		"192.0.2.0/24": [],
		"0.0.0.0/0": [],
		"2001:DB8::/32": [],
		"no range": [],
		"192.0.2.17/24": ["have bits set beyond its prefix"],
		"2001:db8::1/64": ["have bits set beyond its prefix"],
		"192.0.02.0/24": ["have leading zeros"],
		"192.0.2.0/024": ["have leading zeros"],
		"::ffff:192.0.2.0/120": ["map IPv4 into IPv6"],
	}
	found := rule.findings with input as fixture.on_kubernetes(allowing(range), 36)
	[regex.replace(finding.msg, `^.* may not |, as .*$`, "") | some finding in found] == want
}

test_targets[name] if {
	fleet := fixture.fleet_with_pod_spec({"hostAliases": [{"ip": "192.0.2.010"}]})
	stored := object.union(allowing("192.0.2.17/24"), {"object": {"metadata": {"resourceVersion": "1"}}})
	some name, [envelope, want] in {
		"too early": [fixture.on_kubernetes(fleet, 35), []],
		"by default": [fixture.on_kubernetes(fleet, 36), ["ip"]],
		"switched on": [fixture.with_kubernetes_gates(fleet, {"StrictIPCIDRValidation": true}), ["ip"]],
		"switched off": [
			fixture.with_kubernetes_gates(fixture.on_kubernetes(fleet, 36), {"StrictIPCIDRValidation": false}),
			[],
		],
		"stored": [fixture.on_kubernetes(stored, 36), []],
	}
	fixture.last_steps(rule.findings) == want with input as envelope
}
