package fleetvet.rules.workload.schedule_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.workload.schedule as rule

test_wording if {
	fields := {"schedule": "0 0 4 * * *"}
	found := rule.findings with input as cron_job(fields)
	fixture.messages(found) == {concat(" ", [
		`schedule "0 0 4 * * *" is not valid: expected exactly 5 fields, found 6: [0 0 4 * * *]`,
		"(refused on apply)",
	])}
}

test_cases[name] if {
	some name, [fields, want] in {
		"six fields": [{"schedule": "0 0 4 * * *"}, ["spec.schedule"]],
		"descriptor": [{"schedule": "@daily"}, []],
		"zone in the schedule": [{"schedule": "TZ=UTC 0 4 * * *"}, ["spec.schedule"]],
		"offset": [{"timeZone": "UTC+2"}, ["spec.timeZone"]],
		"zone": [{"timeZone": "Europe/Paris"}, []],
	}
	found := rule.findings with input as cron_job(fields)
	fixture.ends(found) == want
}

cron_job(fields) := fixture.named({"apiVersion": "batch/v1", "kind": "CronJob", "spec": fields})
