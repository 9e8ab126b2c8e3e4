package fleetvet.rules.agones.rolling_update_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.rolling_update as rule

with_surge(type, size) := fixture.fleet({"spec": {"strategy": {"type": type, "rollingUpdate": {"maxSurge": size}}}})

test_wording if {
	found := rule.findings with input as with_surge(null, 0)
	found == {{
		"path": ["spec", "strategy", "rollingUpdate", "maxSurge"],
		"msg": "maxSurge 0 must be at least 1, or a whole percentage from 1% to 99% (refused on apply)",
	}}
}

test_refused[size] if {
	some size in [-1, 0, "", "0%", "100%", "100", "12.5%", "half"]
	count(rule.findings) == 1 with input as with_surge("RollingUpdate", size)
}

test_accepted[size] if {
	some size in [1, 1000, "1%", "99%", "25"]
	rule.findings == set() with input as with_surge("RollingUpdate", size)
}

test_unchecked_under_recreate if {
	rule.findings == set() with input as with_surge("Recreate", 0)
}
