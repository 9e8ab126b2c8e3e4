# METADATA
# title: An object needs both apiVersion and kind
# description: |
#   kubectl refuses a document that lacks either. Other YAML is skipped, so this is reported only where
#   the one that is given belongs to Kubernetes or Agones.
# custom:
#   severity: error
#   fix: Add the field, or correct its spelling.
package fleetvet.rules.input.type_missing

import data.fleetvet.lib.outcome

findings contains outcome.refused(["kind"], "kind is missing, or is not a string") if {
	input.source.role == "untyped"
	shape.table().kinds[input.object.apiVersion]

	# Too common to tell anything by itself.
	not is_bare_v1
}

findings contains outcome.refused(["apiVersion"], fault) if {
	input.source.role == "untyped"
	some version, kinds in shape.table().kinds
	kinds[input.object.kind]
	fault := sprintf("apiVersion is missing, or is not a string; a %s has %s", [input.object.kind, version])
}

is_bare_v1 if {
	input.object.apiVersion == "v1"
	not input.object.metadata.name
}
