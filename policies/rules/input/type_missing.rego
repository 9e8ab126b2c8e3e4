# METADATA
# title: An object needs both apiVersion and kind
# description: |
#   kubectl refuses a document that lacks either. Other YAML is skipped, so this is reported only where
#   the one that is given belongs to Kubernetes or Agones, or where a List holds anything but objects.
# custom:
#   severity: error
#   fix: Add the field, or correct its spelling.
package fleetvet.rules.input.type_missing

import data.fleetvet.lib.outcome

findings contains outcome.refused(["kind"], "kind is missing, or is not a string") if {
	input.source.role == "untyped"
	shape.table().kinds[input.object.apiVersion]

	# This is too common in other files to identify a Kubernetes object.
	not is_bare_v1
}

findings contains outcome.refused(["apiVersion"], fault) if {
	input.source.role == "untyped"

	# Of several groups with such a kind, Kubernetes' own has the shortest name.
	[_, version] := max({[0 - count(name), name] | some name, kinds in shape.table().kinds; kinds[input.object.kind]})
	fault := sprintf("apiVersion is missing, or is not a string; a %s has %s", [input.object.kind, version])
}

# The reader has already expanded every well-formed List.
findings contains outcome.refused(["items"], "items must be a list of objects") if {
	input.source.role == "object"
	input.object.items != null
	not input.source.duplicates
	endswith(input.object.kind, "List")
	is_list_of(trim_suffix(input.object.kind, "List"))
}

findings contains outcome.refused([], "an item of a List must be an object with apiVersion and kind") if {
	input.source.listed
	not is_half_known
}

is_list_of("") if input.object.apiVersion == "v1"

is_list_of(kind) if shape.table().kinds[input.object.apiVersion][kind]

is_half_known if {
	shape.table().kinds[input.object.apiVersion]
	not is_bare_v1
}

is_half_known if {
	some kinds in shape.table().kinds
	kinds[input.object.kind]
}

is_bare_v1 if {
	input.object.apiVersion == "v1"
	not input.object.metadata.name
}
