package fleetvet.rules.helm.unread_value_test

import data.fleetvet.rules.helm.unread_value as rule

test_points_at_the_key if {
	found := rule.findings with input as {"source": {"unread": [{"path": ["image", "Tag"], "meant": "tag"}]}}
	found == {{
		"path": ["image", "Tag"],
		"msg": `the chart does not read image.Tag; did you mean "tag"? (the value has no effect)`,
		"fix": "Rename the key.",
		"key": true,
		"data": {"unread": 0},
	}}
}

test_wording[want] if {
	some want, note in {
		"the chart does not read tag (": {},
		"the chart does not read tag; it reads image.tag and init.tag (": {"homes": [["image", "tag"], ["init", "tag"]]},
		"the template reads tga, which nothing sets, and nothing reads tag (": {"meant": "tga", "template": "app.yaml"},
	}
	notes := [object.union(note, {"path": ["tag"]})]
	[finding] := [one | some one in rule.findings] with input as {"source": {"unread": notes}}
	startswith(finding.msg, want)
}
