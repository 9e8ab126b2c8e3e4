# The policies of a FleetAutoscaler that are in effect.
package fleetvet.lib.agones.autoscalers

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

# {path, value, checked} for each. The webhook checks all but the policy inside a schedule.
policies contains policy if some policy in outer

policies contains {"path": path, "value": policy.value.schedule.policy, "checked": false} if {
	some policy in outer
	policy.value.type == "Schedule"
	path := paths.below(policy, ["schedule", "policy"])
}

outer contains {"path": policy.path, "value": policy.value, "checked": true} if {
	some policy in views.nodes.AutoscalerPolicy
}

outer contains {"path": entry.path, "value": entry.value, "checked": true} if {
	views.resource.spec.policy.type == "Chain"
	some entry in views.nodes.ChainEntry
}

# {path, value, checked} of the block that a policy's type selects. Undefined if it is missing.
block(policy, name) := {"path": paths.below(policy, [name]), "value": policy.value[name], "checked": policy.checked}

# The policy blocks that have a bufferSize, with the names of their minimum and maximum fields.
buffers contains {"block": block(policy, "buffer"), "min": "minReplicas", "max": "maxReplicas"} if {
	some policy in policies
	policy.value.type == "Buffer"
}

buffers contains {"block": block(policy, lower(policy.value.type)), "min": "minCapacity", "max": "maxCapacity"} if {
	some policy in policies
	policy.value.type in {"Counter", "List"}
}

endpoints contains block(policy, "webhook") if {
	some policy in policies
	policy.value.type == "Webhook"
}

endpoints contains block(block(block(policy, "wasm"), "from"), "url") if {
	some policy in policies
	policy.value.type == "Wasm"
}

schedules contains block(policy, "schedule") if {
	some policy in outer
	policy.value.type == "Schedule"
}

# A finding for a fault that Agones' webhook refuses. The webhook does not validate a policy inside a schedule.
finding(part, steps, fault) := outcome.refused(paths.below(part, steps), fault) if {
	part.checked
} else := failing(part, steps, fault)

# A finding for a fault that passes admission and fails in the controller.
failing(part, steps, fault) := outcome.finding(paths.below(part, steps), fault, sync_fails(part))

sync_fails(part) := "admitted, then each sync fails" if {
	part.checked
} else := "admitted, then each sync fails while the schedule is active"

# Go's strconv.Atoi takes a sign and leading zeros.
is_percentage(size) if regex.match(`^\+?0*[1-9][0-9]?%$`, size)

# The controller can parse the value. It ignores every "%".
is_numeric(size) if regex.match(`^[-+]?[0-9]+$`, replace(size, "%", ""))
