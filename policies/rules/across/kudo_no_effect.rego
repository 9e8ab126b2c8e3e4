# METADATA
# title: An Instance's parameter should have an effect
# description: |
#   KUDO ignores a parameter that the OperatorVersion does not declare, and denies an update that adds or
#   changes one. The text `"false"` switches nothing off where a template tests the parameter with a bare
#   `if`.
# custom:
#   severity: warning
#   fix: Correct the name, or have the template compare the text with eq.
package fleetvet.rules.across.kudo_no_effect

import data.fleetvet.lib.across.kudo_instances
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

seeks contains kudo_instances.reference

facts contains kudo_instances.instance

facts contains kudo_instances.operator_version

findings contains object.union(kudo_instances.finding(pair, name, msg), {"key": true}) if {
	some pair in kudo_instances.pairs
	some name, _ in pair.instance.given
	not pair.version.declared[name]
	msg := sprintf("%s is not a parameter of %s%s (ignored on creation, denied on update)", [
		text.show(name),
		pair.version.version[1],
		spelling.hint(name, object.keys(pair.version.declared)),
	])
}

findings contains kudo_instances.finding(pair, name, msg) if {
	some pair in kudo_instances.pairs
	some name, "false" in pair.instance.given
	pair.version.conditions[name]

	# Such a default is reported at the OperatorVersion.
	object.get(pair.version.declared[name], "default", "") != "false"
	msg := sprintf(`%s is "false", and a template tests it with if (templates get text, so it counts as true)`, [name])
}
