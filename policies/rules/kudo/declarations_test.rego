package fleetvet.rules.kudo.declarations_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.kudo.declarations as rule

test_names_the_template if {
	found := rule.findings with input as fixture.with_source(fixture.kudo_parameter({}), fixture.kudo_use("Size", "value"))
	some finding in found
	startswith(finding.msg, `templates/app.yaml:7 uses "Size", which is not declared; did you mean "SIZE"?`)
}

test_parameters[name] if {
	some name, [fields, want] in {
		"comma": [{"name": "A,B"}, 1],
		"immutable": [{"immutable": true}, 0],
		"immutable and optional": [{"immutable": true, "required": false}, 1],
		"advanced": [{"advanced": true}, 1],
		"advanced with a false default": [{"advanced": true, "default": false}, 0],
		"advanced and optional": [{"advanced": true, "required": false}, 0],
		"no such group": [{"group": "net"}, 1],
		"no such plan": [{"trigger": "resize"}, 1],
		"a plan": [{"trigger": "deploy"}, 0],
	}
	found := rule.findings with input as fixture.with_source(
		fixture.kudo_parameter(fields),
		{"package": {"plans": ["deploy"]}},
	)
	count(found) == want
}

test_files[name] if {
	some name, [content, want] in {
		"names alike": [{"parameters": [{"name": "a"}, {"name": "A"}]}, 1],
		"groups alike": [{"groups": [{"name": "a"}, {"name": "a"}]}, 1],
		"slash": [{"groups": [{"name": "a/b"}]}, 1],
		"a trigger without operator.yaml": [{"parameters": [{"name": "a", "trigger": "resize"}]}, 0],
	}
	found := rule.findings with input as fixture.kudo_params(content, {})
	count(found) == want
}

test_plans[name] if {
	some name, [content, want] in {
		"none": [{}, 1],
		"another": [{"plans": {"update": {}}}, 1],
		"deploy": [{"plans": {"deploy": {}}}, 0],
	}
	found := rule.findings with input as fixture.kudo_params(content, {"role": "kudo-operator"})
	count(found) == want
}

test_templates_of_tasks[name] if {
	some name, [kind, spec, want] in {
		"there": ["Apply", {"resources": ["app.yaml"]}, 0],
		"missing": ["Delete", {"resources": ["app.yaml", "job.yaml"]}, 1],
		"a missing pod": ["Pipe", {"pod": "job.yaml"}, 1],
		"not read": ["Dummy", {"resources": ["job.yaml"]}, 0],
	}
	found := rule.findings with input as {
		"object": {"plans": {"deploy": {}}, "tasks": [{"kind": kind, "spec": spec}]},
		"source": {"role": "kudo-operator", "package": {"templates": ["app.yaml"]}},
	}
	count(found) == want
}

test_index_needs_no_declaration if {
	use := {"name": "OTHER", "in": "templates/app.yaml", "line": 7, "how": "value", "indirect": true}
	rule.findings == set() with input as fixture.with_source(fixture.kudo_parameter({}), {"uses": [use]})
}

test_namespace_manifest[name] if {
	some name, want in {"namespace.yaml": set(), "absent.yaml": {["namespaceManifest"]}}
	found := rule.findings with input as fixture.kudo_params(
		{"plans": {"deploy": {}}, "namespaceManifest": name},
		{"role": "kudo-operator", "package": {"templates": ["namespace.yaml"]}},
	)
	{finding.path | some finding in found} == want
}
