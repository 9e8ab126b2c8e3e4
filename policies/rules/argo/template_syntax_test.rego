package fleetvet.rules.argo.template_syntax_test

import data.fleetvet.rules.argo.template_syntax as rule

noted(note) := {"source": {"gitops": {"unexpanded": [object.union({"path": ["spec", "template", "name"]}, note)]}}}

in_values := ["spec", "template", "spec", "source", "helm", "values"]

test_reason[want] if {
	some want, note in {
		"goTemplate is not set": {"action": "{{ .name }}"},
		"names no parameter": {"action": "{{nmae}}"},
		"<no value>": {"action": "{{- .nmae }}", "go_template": true, "path": in_values},
		"lacks the dot": {"action": "{{name}}", "go_template": true, "path": in_values},
	}
	[finding] := sort(rule.findings) with input as noted(note)
	contains(finding.msg, want)
}

test_values_may_hold_actions_for_helm if {
	rule.findings == set() with input as noted({"action": "{{ .Release.Name }}", "path": in_values})
}
