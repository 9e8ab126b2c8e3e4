# The waivers of the configuration that name no file.
package fleetvet.portable.hosts.waivers

import data.fleetvet.configured

cover(rule, title, field) if {
	some waiver in configured.waivers
	waiver.rule in {rule, split(rule, "/")[0]}
	regex.match(waiver.object, title)
	regex.match(waiver.field, field)
	not has_expired(waiver)
}

has_expired(waiver) if {
	is_number(waiver.expiry)
	time.now_ns() / 1000000000 >= waiver.expiry
}
