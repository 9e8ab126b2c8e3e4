# METADATA
# title: An Agones kind and its apiVersion must exist
# description: |
#   Agones serves six kinds in four API groups, all at v1. Kinds of the same name in other projects'
#   groups are left alone.
# custom:
#   severity: error
#   fix: Correct the kind or the apiVersion.
#   partial: true
package fleetvet.rules.schema.unknown_kinds

import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["apiVersion"], fault) if {
	views.kind == "UnknownKind"
	kind := views.resource.kind
	api_versions[kind]
	not is_third_party
	fault := sprintf("apiVersion %s has no %s; did you mean %q?", [text.show(api_version), kind, api_versions[kind]])
}

findings contains outcome.refused(["kind"], fault) if {
	views.kind == "UnknownKind"
	is_agones_group
	kind := views.resource.kind
	not api_versions[trim_suffix(kind, "List")]
	fault := sprintf("Agones has no kind %s%s", [text.show(kind), spelling.hint(kind, object.keys(api_versions))])
}

api_versions := {
	"Fleet": "agones.dev/v1",
	"FleetAutoscaler": "autoscaling.agones.dev/v1",
	"GameServer": "agones.dev/v1",
	"GameServerAllocation": "allocation.agones.dev/v1",
	"GameServerAllocationPolicy": "multicluster.agones.dev/v1",
	"GameServerSet": "agones.dev/v1",
}

api_version := views.resource.apiVersion

group := split(api_version, "/")[0]

is_agones_group if regex.match(`^((allocation|autoscaling|multicluster|stable)\.)?agones\.dev/`, api_version)

# A custom resource's group has a dot, and another project's does not resemble Agones'.
is_third_party if {
	contains(group, ".")
	not regex.match(`(?i)(^|\.)agones\.[a-z0-9]+$`, group)
	not spelling.is_typo(group, split(api_versions[views.resource.kind], "/")[0])
}
