package fleetvet.rules.input.stray_document_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.input.stray_document as rule

test_only_what_the_reader_found_among_objects[name] if {
	stray := {"role": "untyped", "stray": true}
	some name, [document, source, want] in {
		"half an object": [{"data": {}}, stray, {[]}],
		"text": ["Release deployed.", stray, {[]}],
		"an array": [[{"kind": "Pod"}], stray, {[]}],
		"input/type-missing says more": [{"kind": "Fleet"}, stray, set()],
		"alone in its file": [{"data": {}}, {"role": "untyped"}, set()],
	}
	found := rule.findings with input as fixture.with_source(fixture.envelope(document), source)
	fixture.places(found) == want
}
