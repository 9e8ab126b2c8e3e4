# The entry point for conftest.
package main

import data.fleetvet
import data.fleetvet.portable.hosts.waivers as fleetvet_waivers

deny_fleetvet contains fleetvet_result(finding) if {
	some finding in fleetvet_findings
	finding.severity == "error"
}

warn_fleetvet contains fleetvet_result(finding) if {
	some finding in fleetvet_findings
	finding.severity == "warning"
}

fleetvet_findings contains finding if some finding in fleetvet_unexcepted

# Under --combine the input is [{path, contents}], and conftest reports it all as one file named "Combined".
fleetvet_findings contains object.union(finding, {"file": entry.path}) if {
	is_array(input)
	some entry in input
	is_string(entry.path)

	# regal ignore:with-outside-test-context
	found := fleetvet_unexcepted with input as entry.contents
	some finding in found
}

fleetvet_unexcepted contains finding if {
	some finding in fleetvet.findings
	not fleetvet_excepts(finding.rule)
	not fleetvet_waivers.cover(finding.rule, finding.object, finding.field)
}

# Most of conftest's formats show only the message, so it names the object, the field and the rule too.
fleetvet_result(finding) := {"msg": msg, "rule": finding.rule, "field": finding.field} if {
	file := object.get(finding, "file", "")
	parts := [part | some part in [file, finding.object, finding.field, finding.msg]; part != ""]
	msg := sprintf("%s [%s]", [regex.replace(concat(": ", parts), `\pC`, "\ufffd"), finding.rule])
}

# conftest's own exceptions work on whole Rego rules. One of those for each check would scan the object each time.
fleetvet_excepts(rule) if {
	# regal ignore:unresolved-reference
	some names in data.main.exception
	some name in [rule, split(rule, "/")[0], "fleetvet"]
	name in names
}
