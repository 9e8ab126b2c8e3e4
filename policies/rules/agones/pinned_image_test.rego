package fleetvet.rules.agones.pinned_image_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.agones.pinned_image as rule

test_versions[name] if {
	some name, [chart, tag, want] in {
		"behind": ["1.56.0", "1.52.0", 1],
		"a build of its own": ["1.56.0", "1.56.0-studio.2", 0],
		"within a range": ["1.56.x", "1.52.0", 1],
		"any release": ["^1.50.0", "1.52.0", 0],
		"no version": ["1.56.0", "nightly", 0],
	}
	pin := {"chart": chart, "key": "agones.image.tag", "tag": tag}
	count(rule.findings) == want with input as fixture.with_source(fixture.widget({}), {"pin": pin})
}
