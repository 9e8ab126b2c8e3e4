package fleetvet.rules.references.unmade_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.references.unmade as rule

variables := {"envFrom": [{"configMapRef": {"name": "lobby-maps"}}]}

reader := fixture.built(fixture.deployment_with_container(variables), "eu")

map(name) := fixture.built(fixture.core("ConfigMap", name, {"data": {"a": "b"}}), "eu")

build(documents) := fixture.repository("references/unmade", {"eu": documents})

whole(documents) := fixture.surrounded(build(documents), {"whole_build": true})

test_signs[name] if {
	labels := {"metadata": {"labels": {"app.kubernetes.io/instance": "lobby"}}}
	rendered := fixture.with_source(fixture.changed(reader, labels), {"applied": {"tool": "helm"}})
	dashboard := fixture.changed(map("lobby-board"), {"metadata": {"labels": {"grafana_dashboard": "1"}}})
	some name, [given, want] in {
		"merely absent": [whole([reader]), []],
		"another name": [whole([reader, map("lobby-levels")]), [`nothing reads the ConfigMap "lobby-levels"`]],
		"the only one": [whole([reader, map("motd")]), [`nothing reads the ConfigMap "motd"`]],
		"unrelated names": [whole([reader, map("motd"), map("rules")]), []],
		"a dashboard": [whole([reader, dashboard]), []],
		"an unrendered release": [build([reader, map("lobby-levels")]), []],
		"an operator": [whole([reader, map("lobby-levels"), fixture.built(fixture.widget({}), "eu")]), []],
		"siblings": [fixture.with_holder(whole([reader]), "ConfigMap", "lobby-maps", "sibling"), ["2 other deployments"]],
		"a chart's own": [whole([rendered]), ["named after the release"]],
	}
	found := rule.findings with input as given
	fixture.says(found, want)
}
