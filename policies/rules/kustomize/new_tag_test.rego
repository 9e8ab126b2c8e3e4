package fleetvet.rules.kustomize.new_tag_test

import data.fleetvet.rules.kustomize.new_tag as rule

test_tags[name] if {
	some name, [tag, want] in {
		"number": [1.1, 1],
		"boolean": [false, 1],
		"text": ["1.10", 0],
	}
	found := rule.findings with input as {
		"object": {"images": [{"newTag": tag}]},
		"source": {"role": "kustomization"},
	}
	count(found) == want
}
