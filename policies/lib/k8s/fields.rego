# Findings for fields that exclude or need each other. Each function is undefined where the node is right.
package fleetvet.lib.k8s.fields

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

# Go cannot tell an empty string or list from a field that is left out.
has(node, name) if not object.get(node.value, name, "") in {"", []}

given(node, names) := [name | some name in names; has(node, name)]

# Undefined if the node has an unknown or malformed field, which is the likely cause.
invalid(node, steps, fault) := outcome.invalid(paths.below(node, steps), fault) if not pods.has_malformed_field(node)

at_least_one(node, names) := invalid(node, [], sprintf("%s is required", [text.either(names)])) if {
	given(node, names) == []
}

at_most_one(node, names) := invalid(node, [both[1]], sprintf("%s and %s exclude each other", [both[0], both[1]])) if {
	both := given(node, names)
	count(both) > 1
}

exactly_one(node, names) := at_least_one(node, names) if {
	given(node, names) == []
} else := at_most_one(node, names)

# The condition completes "NAME needs ...".
needs(node, name, condition) := invalid(node, [name], sprintf("%s needs %s", [name, condition])) if has(node, name)

# The condition completes "NAME is required ...".
required(node, name, condition) := invalid(node, [name], sprintf("%s is required %s", [name, condition])) if {
	not has(node, name)
}

# For a union: members maps each value of the discriminator to the only field that goes with it.
chosen_by(node, discriminator, members) := required(node, member, sprintf("with %s: %s", [discriminator, type])) if {
	type := node.value[discriminator]
	member := members[type]
	not has(node, member)
} else := needs(node, other_member, sprintf("%s: %s", [discriminator, other])) if {
	other := min({type | some type, member in members; type != node.value[discriminator]; has(node, member)})
	other_member := members[other]
}
