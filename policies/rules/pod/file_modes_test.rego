package fleetvet.rules.pod.file_modes_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.pod.file_modes as rule

test_wording if {
	fields := {"secret": {"defaultMode": 400}}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.messages(found) == {"defaultMode 400 is decimal; did you mean 0400? (the mode is 0620)"}
}

test_cases[name] if {
	some name, [fields, want] in {
		"decimal 400": [{"secret": {"defaultMode": 400}}, ["secret.defaultMode"]],
		"decimal 444": [{"configMap": {"items": [{"mode": 444}]}}, ["[0].mode"]],
		"octal 0400": [{"secret": {"defaultMode": 256}}, []],
		"octal 0644": [{"secret": {"defaultMode": 420}}, []],
	}
	found := rule.findings with input as fixture.pod_with_volume(fields)
	fixture.ends(found) == want
}

test_a_mode_written_in_octal_is_an_exception[written] if {
	some written, want in {"0620": {["mode"]}, "0o620": {["mode"]}, "0x190": set(), "4_00": set()}
	rule.exceptions == want with input as {"source": {"respelled": [{"path": ["mode"], "text": written}]}}
}
