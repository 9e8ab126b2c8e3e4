package fleetvet.rules.pod.dns_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.dns as rule

test_wording if {
	fields := {"dnsPolicy": "None"}
	found := rule.findings with input as fixture.pod(fields)
	fixture.messages(found) == {"dnsPolicy None needs a name server in dnsConfig (refused on apply)"}
}

test_a_long_search_list if {
	fields := {"dnsConfig": {"searches": [fixture.letters(253) | some _ in numbers.range(1, 9)]}}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == ["dnsConfig.searches"]
}

test_cases[name] if {
	some name, [fields, want] in {
		"no configuration": [{"dnsPolicy": "None"}, ["dnsConfig.nameservers"]],
		"a name server": [{"dnsPolicy": "None", "dnsConfig": {"nameservers": ["10.0.0.1"]}}, []],
		"domain of 253": [{"dnsConfig": {"searches": [fixture.letters(253)]}}, []],
		"domain of 254": [{"dnsConfig": {"searches": [fixture.letters(254)]}}, ["searches[0]"]],
	}
	found := rule.findings with input as fixture.pod(fields)
	fixture.ends(found) == want
}

test_by_release[name] if {
	some name, [minor, fields, want] in {
		"strict": [32, {"dnsConfig": {"searches": ["_a.example"]}}, ["searches[0]"]],
		"relaxed": [33, {"dnsConfig": {"searches": ["_a.example"]}}, []],
	}
	found := rule.findings with input as fixture.on_kubernetes(fixture.pod(fields), minor)
	fixture.ends(found) == want
}
