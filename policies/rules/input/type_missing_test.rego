package fleetvet.rules.input.type_missing_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.input.type_missing as rule

untyped(fields) := fixture.with_source(fixture.envelope(object.union({"metadata": {}}, fields)), {"role": "untyped"})

test_names_the_version if {
	found := rule.findings with input as untyped({"apiversion": "agones.dev/v1", "kind": "Fleet"})
	fixture.messages(found) == {"apiVersion is missing, or is not a string; a Fleet has agones.dev/v1 (refused on apply)"}
}

test_names_one_version_of_several if {
	found := rule.findings with input as untyped({"kind": "DaemonSet"})
	fixture.messages(found) == {"apiVersion is missing, or is not a string; a DaemonSet has apps/v1 (refused on apply)"}
}

test_only_where_it_is_surely_an_object[name] if {
	some name, [fields, want] in {
		"no kind": [{"apiVersion": "apps/v1"}, {["kind"]}],
		"v1 with a name": [{"apiVersion": "v1", "metadata": {"name": "a"}}, {["kind"]}],
		"v1 alone": [{"apiVersion": "v1"}, set()],
		"another tool's kind": [{"kind": "pipeline"}, set()],
	}
	found := rule.findings with input as untyped(fields)
	fixture.places(found) == want
}

test_a_list_holds_only_objects[name] if {
	some name, [document, source, want] in {
		"items as a map": [{"apiVersion": "v1", "kind": "List", "items": {}}, {"role": "object"}, {["items"]}],
		"typed": [{"apiVersion": "agones.dev/v1", "kind": "FleetList", "items": [7]}, {"role": "object"}, {["items"]}],
		"no items": [{"apiVersion": "v1", "kind": "List", "items": null}, {"role": "object"}, set()],
		"another tool's list": [{"apiVersion": "a/v1", "kind": "AllowList", "items": [7]}, {"role": "object"}, set()],
		"a plain item": [7, {"role": "untyped", "listed": true}, {[]}],
		"half an item": [{"kind": "Fleet"}, {"role": "untyped", "listed": true}, {["apiVersion"]}],
	}
	found := rule.findings with input as fixture.with_source(fixture.envelope(document), source)
	fixture.places(found) == want
}
