# The entry point for Gatekeeper. Its input is {review, parameters}.
package fleetvet.portable.hosts.gatekeeper

import data.fleetvet.configured
import data.fleetvet.lib.paths
import data.fleetvet.portable.hosts.exemptions
import data.fleetvet.router

violations contains {"msg": msg, "details": {"rule": finding.rule, "field": field}} if {
	count(selected) > 0
	not exemptions.holds
	some finding in new_findings
	not is_inherited(finding)
	field := paths.field(finding.path)

	# The API server drops a warning that holds a line break.
	text := concat(": ", [part | some part in [field, finding.msg]; part != ""])
	msg := sprintf("%s [%s]", [regex.replace(text, `\pC`, "\ufffd"), finding.rule])
}

# The ids of the rules that this constraint enforces. A house rule without its setting has nothing to say.
selected contains id if {
	some id, rule in configured.rules
	some name in object.get(parameters, "rules", [id])
	name in {id, split(id, "/")[0]}
	is_set_up(rule)
}

is_set_up(rule) if rule.family != "house"

is_set_up(_) if count(house) > 0

default parameters := {}

parameters := input.parameters if is_object(input.parameters)

# A parameter replaces the configuration's setting of that name as a whole.
house := object.union(object.remove(configured_house, object.keys(parameters)), object.remove(parameters, ["rules"])) if {
	configured_house := object.get(configured.settings, "house", {})
}

new_findings := findings(input.review.object)

findings(resource) := {finding | some finding in raised; finding.rule in selected} if {
	settings := object.union(object.remove(configured.settings, ["house"]), {"house": house})

	# regal ignore:with-outside-test-context
	raised := router.findings with input as {"object": resource, "source": {}, "settings": settings, "rounded": true}
}

# An update is not denied for a fault that the old object had, unless it now has more of them.
is_inherited(finding) if {
	is_object(input.review.oldObject)
	some likeness in likenesses(finding, input.review.object)
	count(object.get(before, [likeness], [])) >= count(object.get(after, [likeness], []))
}

before[likeness] contains finding if {
	some finding in findings(input.review.oldObject)
	some likeness in likenesses(finding, input.review.oldObject)
}

after[likeness] contains finding if {
	some finding in new_findings
	some likeness in likenesses(finding, input.review.object)
}

likenesses(finding, resource) := {[finding.rule, place, mark] | some mark in marks} if {
	place := [step(resource, finding.path, i) | some i, _ in finding.path]
	value := object.get(resource, finding.path, null)

	# Any edit below a map or a list changes its value, so there the message stands for the fault too.
	marks := {{"value": value}} | {{"msg": finding.msg} | type_name(value) in {"array", "object"}}
}

# A list entry goes by its name, and those without one share a place, so that an insertion moves no fault.
step(resource, path, i) := path[i] if {
	is_string(path[i])
} else := [object.get(resource, array.concat(array.slice(path, 0, i + 1), ["name"]), null)]
