# METADATA
# title: A template must print only objects
# description: |
#   Helm and KUDO send each document that a template prints to the cluster, and fail on one without `apiVersion`
#   and `kind`. The usual causes are a stray `---` and a file of helpers whose name does not start with an
#   underscore.
# custom:
#   severity: error
#   fix: Print a whole object or nothing. Start the name of a chart's partial with an underscore.
package fleetvet.rules.rendered.not_object

import data.fleetvet.lib.outcome

findings contains object.union(outcome.finding([], fault, "the install fails"), {"covers": [[]]}) if {
	input.source.rendered
	input.source.role == "untyped"
	not input.source.listed
	not has_known_half
	fault := "the template prints a document that lacks apiVersion or kind"
}

# input/type-missing names the missing half of a known type.
has_known_half if {
	shape.table().kinds[input.object.apiVersion]
	input.object.metadata.name
}

has_known_half if {
	some kinds in shape.table().kinds
	kinds[input.object.kind]
}
