# The entry point for Gatekeeper. Its input is {review, parameters}.
package fleetvet.portable.hosts.gatekeeper

import data.fleetvet.configured
import data.fleetvet.lib.paths
import data.fleetvet.portable.hosts.exemptions
import data.fleetvet.portable.hosts.waivers
import data.fleetvet.router

violations contains {"msg": msg, "details": {"rule": finding.rule, "field": field}} if {
	count(selected | assumed) > 0
	not exemptions.holds
	some finding in new_findings
	not is_inherited(finding)
	field := paths.field(finding.path)
	not waivers.cover(finding.rule, title, field)

	# The API server drops a warning that holds a line break.
	text := concat(": ", [part | some part in [field, finding.msg]; part != ""])
	msg := sprintf("%s [%s]", [regex.replace(text, `\pC`, "\ufffd"), finding.rule])
}

default title := ""

title := sprintf("%v %s", [input.review.object.kind, concat("/", names)]) if {
	names := [name |
		some key in ["namespace", "name"]
		name := object.get(input.review.object, ["metadata", key], object.get(input.review, key, ""))
		is_string(name)
		name != ""
	]
}

# The ids of the rules that this constraint enforces.
selected contains id if {
	some id in configured.enforced
	some name in object.get(parameters, "rules", [id])
	name in {id, configured.rules[id].family}
	not is_unconfigured(id)
}

# Those whose warnings on an assumption it reports. They are listed apart, since a constraint has one action.
assumed contains id if some id in parameters.assumed

is_selected(finding) if {
	finding.rule in selected
	not finding.assumed
}

is_selected(finding) if {
	finding.rule in assumed
	finding.assumed
}

is_unconfigured(id) if {
	configured.rules[id].family == "house"
	count(house) == 0
}

default parameters := {}

parameters := input.parameters if is_object(input.parameters)

# A parameter replaces the configuration's setting of that name as a whole.
house := object.union(kept, object.remove(parameters, ["rules", "assumed"])) if {
	kept := object.remove(object.get(configured.settings, "house", {}), object.keys(parameters))
}

new_findings := findings(input.review.object)

# The rules that are not selected run only if there is a finding which they might cover.
findings(resource) := set() if {
	count(raised_by(object.filter(configured.rules, selected | assumed), resource)) == 0
} else := {finding | some finding in raised; is_selected(finding)} if {
	raised := raised_by(configured.rules, resource)
}

raised_by(rules, resource) := raised if {
	settings := object.union(object.remove(configured.settings, ["house"]), {"house": house})
	envelope := {
		"object": resource, "source": {}, "settings": settings, "rounded": true, "request": request(resource),
		"untrusted_owner": is_untrusted_owner,
	}

	# regal ignore:with-outside-test-context
	raised := router.findings with input as envelope with configured.rules as rules
}

default is_untrusted_owner := false

is_untrusted_owner if regex.match(configured.trusted_owners, input.review.userInfo.username) == false

# Only a user's own rules read this. They get none for the old object, as under fleetvet's webhook.
request(resource) := object.filter(input.review, ["operation", "subResource", "userInfo", "oldObject"]) if {
	resource == input.review.object
} else := {}

# An update is not denied for a fault that the old object had, unless it now has more of them.
is_inherited(finding) if {
	admits_existing
	is_object(input.review.oldObject)
	some fingerprint in fingerprints(finding, input.review.object)
	count(object.get(before, [fingerprint], [])) >= count(object.get(after, [fingerprint], []))
}

admits_existing if not configured.enforces_existing

# A subresource changes few fields, so it does not answer for the faults that it left alone.
admits_existing if exemptions.subresource != ""

before[fingerprint] contains finding if {
	some finding in findings(input.review.oldObject)
	some fingerprint in fingerprints(finding, input.review.oldObject)
}

after[fingerprint] contains finding if {
	some finding in new_findings
	some fingerprint in fingerprints(finding, input.review.object)
}

fingerprints(finding, resource) := {[finding.rule, place, mark] | some mark in marks} if {
	place := [step(resource, finding.path, i) | some i, _ in finding.path]
	value := object.get(resource, finding.path, null)

	# Any edit inside a map or a list changes its value, so the message also identifies a fault there.
	marks := {{"value": value}} | {{"msg": finding.msg} | type_name(value) in {"array", "object"}}
}

# Identify a list entry by its name and not its index, so that an insertion does not make an old fault look new.
step(resource, path, i) := path[i] if {
	is_string(path[i])
} else := [object.get(resource, array.concat(array.slice(path, 0, i + 1), ["name"]), null)]
