package fleetvet.rules.across.duplicate_object_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.across.duplicate_object as rule

together(documents) := fixture.repository("duplicate_object", {"all.yaml": documents})

loose := fixture.with_source(fixture.core("ConfigMap", "rules", {}), {"role": "object"})

built(base, scope) := object.union(fixture.built(base, scope), {"source": {"role": "object"}})

first := built(loose, "eu")

test_each_copy_after_the_first if {
	found := rule.findings with input as together([first, first, fixture.changed(first, {"apiVersion": "v2"})])
	{[finding.object, finding.via[0].object] | some finding in found} == {[1, 0], [2, 0]}
}

test_silent[name] if {
	some name, other in {
		"another scope": built(loose, "us"),
		"a loose file": loose,
		"another namespace": fixture.in_namespace(first, "games"),
		"another group": fixture.changed(first, {"apiVersion": "games.example/v1"}),
		"a hook": fixture.changed(first, {"metadata": {"annotations": {"helm.sh/hook": "pre-install"}}}),
		"a step of a KUDO plan": object.union(first, {"source": {"in_steps": true}}),
		"a name that is filled in later": object.union(first, {"source": {"unknown": [["metadata", "name"]]}}),
	}
	rule.findings == set() with input as together([first, other])
}

applied(kind, scope, mode) := fixture.with_source(built, {"applied": {"tool": "flux"}}) if {
	built := fixture.built(fixture.core(kind, "lobby", {"data": {"mode": mode}}), scope)
}

test_two_deployments_of_a_cluster[name] if {
	some name, [kind, mode, want] in {
		"different": ["ConfigMap", "casual", [`ConfigMap "lobby" is also deployed by chat`]],
		"identical": ["ConfigMap", "ranked", []],
		"a Namespace": ["Namespace", "casual", []],
	}
	files := {"chat": [applied(kind, "chat", "ranked")], "lobby": [applied(kind, "lobby", mode)]}
	found := rule.findings with input as fixture.repository("duplicate_object", files)
	fixture.says(found, want)
}
