package fleetvet.rules.autoscaler.cron_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.autoscaler.cron as rule

starting(cron) := fixture.autoscaler(fixture.schedule_policy({"activePeriod": {"startCron": cron}}))

test_zone if {
	found := rule.findings with input as starting("TZ=UTC @daily")
	fixture.messages(found) == {`startCron "TZ=UTC @daily" cannot be read: it names a time zone (refused on apply)`}
}

test_others[cron] if {
	some cron, want in {"": 0, "0 0 * * 6": 0, "@every 90m": 0, "0 0 * * 7": 1, "0 0 0 * * *": 1}
	count(rule.findings) == want with input as starting(cron)
}
