# The entry point for conftest.
package main

import data.fleetvet

deny_fleetvet contains fleetvet_result(finding) if {
	some finding in fleetvet.findings
	finding.severity == "error"
	not fleetvet_excepts(finding.rule)
}

warn_fleetvet contains fleetvet_result(finding) if {
	some finding in fleetvet.findings
	finding.severity == "warning"
	not fleetvet_excepts(finding.rule)
}

# Most of conftest's formats show only the message, so it names the object, the field and the rule too.
fleetvet_result(finding) := {"msg": msg, "rule": finding.rule, "field": finding.field} if {
	parts := [part | some part in [finding.object, finding.field, finding.msg]; part != ""]
	msg := sprintf("%s [%s]", [regex.replace(concat(": ", parts), `\pC`, "\ufffd"), finding.rule])
}

# conftest's own exceptions work on whole Rego rules. One of those for each check would scan the object each time.
fleetvet_excepts(rule) if {
	# regal ignore:unresolved-reference
	some names in data.main.exception
	some name in [rule, split(rule, "/")[0]]
	name in names
}
