package fleetvet.rules.flux.rounded_integer_test

import data.fleetvet.rules.flux.rounded_integer as rule

test_names_both_numbers if {
	note := {"path": ["spec", "seed"], "written": "9007199254740993", "built": "9007199254740992"}
	[finding] := sort(rule.findings) with input as {"source": {"gitops": {"rounded": [note]}}}
	startswith(finding.msg, note.written)
	endswith(finding.msg, "(Flux applies 9007199254740992)")
	finding.covers == [note.path]
}
