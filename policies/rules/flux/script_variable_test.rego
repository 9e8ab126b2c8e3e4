package fleetvet.rules.flux.script_variable_test

import data.fleetvet.rules.flux.script_variable as rule

script(text) := {"source": {"gitops": {"substitutions": [{"path": ["data", "a"], "written": text, "unset": ["dir"]}]}}}

test_assigned[text] if {
	some text in [
		"dir=/a\nls ${dir}",
		"cd /; export dir=a; ls ${dir}",
		"for dir in a; do ls ${dir}; done",
		"read dir; ${dir}",
	]
	count(rule.findings) == 1 with input as script(text)
}

test_not_assigned[text] if {
	some text in ["ls ${dir}", "subdir=a\nls ${dir}", "dir=${dir}", "run --dir=a ${dir}"]
	rule.findings == set() with input as script(text)
}
