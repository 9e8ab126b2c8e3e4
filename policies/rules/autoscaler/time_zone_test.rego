package fleetvet.rules.autoscaler.time_zone_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.time_zone as rule

in_zone(zone) := fixture.autoscaler(fixture.schedule_policy({"activePeriod": {"timezone": zone}}))

test_offset if {
	found := rule.findings with input as in_zone("UTC+2")
	fixture.messages(found) == {`timezone "UTC+2" is not in the IANA database (refused on apply)`}
}

test_accepted[zone] if {
	some zone in ["", "UTC", "Asia/Tokyo"]
	rule.findings == set() with input as in_zone(zone)
}
