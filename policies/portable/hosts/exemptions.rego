# The admission requests that are not validated: denying them would block an object's removal or stop a game server.
# In an audit and in `gator test` a review has no operation and no user.
package fleetvet.portable.hosts.exemptions

import data.fleetvet.configured

holds if input.review.operation in {"DELETE", "CONNECT"}

holds if input.review.subResource == "status"

# Removing a finalizer is an update.
holds if {
	not input.review.operation == "CREATE"
	is_string(input.review.object.metadata.deletionTimestamp)
}

holds if {
	configured.exempts_agones
	is_agones_request
}

# The sidecar and the allocator update GameServers too.
is_agones_request if {
	input.review.operation == "UPDATE"
	group_kind(input.review.object) == "agones.dev/GameServer"
}

# The autoscaler updates Fleets.
is_agones_request if {
	input.review.operation == "UPDATE"
	input.review.userInfo.username == configured.controller
}

# Agones made the object from a template, which was already validated.
is_agones_request if {
	not is_from_other_user
	some owner in input.review.object.metadata.ownerReferences
	owner.controller == true
	group_kind(owner) == made_by[group_kind(input.review.object)]
}

made_by := {
	"agones.dev/GameServerSet": "agones.dev/Fleet",
	"agones.dev/GameServer": "agones.dev/GameServerSet",
	"Pod": "agones.dev/GameServer",
}

# Anyone can write an owner reference, so the configuration may name the only user whose references are trusted.
is_from_other_user if {
	configured.only_controller
	input.review.operation in {"CREATE", "UPDATE"}
	not input.review.userInfo.username == configured.controller
}

group_kind(resource) := concat("", [regex.replace(resource.apiVersion, `[^/]*$`, ""), resource.kind])
