package fleetvet.rules.references.service_selector_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.service_selector as rule

together(documents) := fixture.repository("references/service_selector", {"all.yaml": documents})

selecting(labels) := fixture.core("Service", "arena", {"spec": {"selector": labels}})

built(documents) := [fixture.built(document, "eu") | some document in documents]

test_selectors[name] if {
	labelled := fixture.fleet({"spec": {"template": {"metadata": {"labels": {"app": "arena"}}}}})
	outer := fixture.workload({"metadata": {"labels": {"tier": "web"}}})
	[here, there] := [fixture.in_namespace(fixture.service({}), "a"), fixture.in_namespace(outer, "b")]
	some name, [documents, want] in {
		"matches": [[outer, fixture.service({})], []],
		"merely absent": [[outer, selecting({"app": "lobby"})], []],
		"a GameServer's label": [[labelled, fixture.service({})], ["a label of the GameServers of Fleet"]],
		"the Fleet's name": [[labelled, selecting({"agones.dev/fleet": "arena"})], ["but not of the Pods"]],
		"a label that Agones adds": [[labelled, selecting({"agones.dev/role": "gameserver"})], []],
		"a Deployment's label": [[outer, selecting({"app": "arena", "tier": "web"})], [`"tier=web" is a label`]],
		"a slip": [[outer, selecting({"app": "areba"})], [`have "app=arena", not "app=areba"`]],
		"another key": [[outer, selecting({"name": "arena"})], [`have "app=arena", not "name=arena"`]],
		"a label too many": [built([outer, selecting({"app": "arena", "chart": "a"})]), [`all its labels but "chart=a"`]],
		"a label of run time": [built([outer, selecting({"app": "arena", "role": "primary"})]), []],
		"another namespace": [[here, there], [`in the namespace "b"`]],
	}
	found := rule.findings with input as together(documents)
	fixture.says(found, want)
}

test_one_label_too_many[name] if {
	documents := [fixture.service({"selector": {"tier": "front"}}), fixture.workload({})]
	some name, [others, want] in {"nothing can add it": [[], 1], "an operator may add it": [[fixture.widget({})], 0]}
	built := [fixture.built(one, "eu") | some one in array.concat(documents, others)]
	given := fixture.surrounded(fixture.repository("references/service_selector", {"eu": built}), {"whole_build": true})
	count(rule.findings) == want with input as given
}
