package fleetvet.rules.across.allocation_match_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.allocation_match as rule

together(documents) := fixture.repository("allocation_match", {"all.yaml": documents})

fleet := fixture.fleet({"spec": {
	"allocationOverflow": {"labels": {"stale": "true"}},
	"template": {"metadata": {"labels": {"mode": "duel"}}, "spec": {"lists": {"players": {"capacity": 4}}}},
}})

selecting(selectors) := together([fleet, fixture.allocation({"selectors": selectors})])

expression(key, operator, values) := {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}

test_wording[want] if {
	misspelt := {"matchLabels": {"agones.dev/fleet": "arenas"}}
	some want, selector in {
		`Fleet "arenas" is not among the files checked; did you mean "arena"?`: misspelt,
		`no GameServer has the label "mode" with the value "solo"`: {"matchLabels": {"mode": "solo"}},
		`the GameServers of Fleet "arena" do not meet the condition on the label "tier"`: {"matchLabels": {
			"agones.dev/fleet": "arena",
			"tier": "gold",
		}},
		`minAvailable 5 is above the capacity of 4 in Fleet "arena"`: {"lists": {"players": {"minAvailable": 5}}},
	}
	found := rule.findings with input as selecting([selector])
	fixture.messages(found) == {concat(" ", [want, "(the allocation finds no server)"])}
}

test_expressions[name] if {
	some name, [selector, want] in {
		"in": [expression("mode", "In", ["solo", "duel"]), 0],
		"not among": [expression("mode", "In", ["solo"]), 1],
		"not in": [expression("mode", "NotIn", ["solo"]), 0],
		"excluded": [expression("mode", "NotIn", ["duel"]), 1],
		"exists": [expression("mode", "Exists", null), 0],
		"absent": [expression("tier", "Exists", null), 1],
		"does not exist": [expression("tier", "DoesNotExist", null), 0],
		"present": [expression("mode", "DoesNotExist", null), 1],
	}
	count(rule.findings) == want with input as selecting([selector])
}

test_silent[name] if {
	some name, selectors in {
		"labels match": [{"matchLabels": {"agones.dev/fleet": "arena", "mode": "duel"}}],
		"all of the capacity": [{"lists": {"players": {"minAvailable": 4}}}],
		"a fallback matches": [{"matchLabels": {"agones.dev/fleet": "canary"}}, {"matchLabels": {"mode": "duel"}}],
		"set by the SDK": [{"matchLabels": {"agones.dev/sdk-map": "dunes"}}],
		"set on overflow": [{"matchLabels": {"stale": "true"}}],
		"set by an earlier allocation": [{"gameServerState": "Allocated", "matchLabels": {"match": "7"}}],
	}
	rule.findings == set() with input as selecting(selectors)
}

test_other_objects[name] if {
	wanted := {"selectors": [{"matchLabels": {"mode": "solo"}}]}
	allocation := fixture.allocation(wanted)
	lone := fixture.changed(fixture.game_server({}), {"metadata": {"labels": {"mode": "solo"}}})
	some name, documents in {
		"no Fleet given": [allocation],
		"a lone GameServer": [fleet, allocation, lone],
		"a patch": [fleet, allocation, fixture.as_patch(fleet)],
		"another cluster": [fleet, fixture.allocation(object.union(wanted, {"multiClusterSetting": {"enabled": true}}))],
	}
	rule.findings == set() with input as together(documents)
}

test_a_label_of_the_wrong_type_has_its_own_finding if {
	retyped := fixture.fleet({"spec": {"template": {"metadata": {"labels": {"build": 7}}}}})
	allocation := fixture.allocation({"selectors": [{"matchLabels": {"build": "7"}}]})
	rule.findings == set() with input as together([retyped, allocation])
}
