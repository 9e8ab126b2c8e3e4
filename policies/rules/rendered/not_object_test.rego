package fleetvet.rules.rendered.not_object_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.rendered.not_object as rule

printed(content) := {"object": content, "source": {"role": "untyped", "rendered": true}}

test_documents[name] if {
	some name, [content, want] in {
		"a fragment": [{"app": "lobby"}, 1],
		"text": ["lobby", 1],
		"half of a custom type": [{"kind": "Ladder", "metadata": {"name": "a"}}, 1],
		"half of a known type": [{"kind": "Pod", "metadata": {"name": "a"}}, 0],
	}
	found := rule.findings with input as printed(content)
	count(fixture.messages(found)) == want
}
