# METADATA
# title: A chart's objects should pass server-side apply
# description: |
#   Helm 4 installs with server-side apply, which needs a name and refuses two items with one key in a list,
#   such as two ports with one number and protocol. Helm 3 and `--server-side=false` take both.
# custom:
#   severity: warning
#   fix: Remove one of the two.
package fleetvet.rules.helm.server_side_apply

import data.fleetvet.lib.k8s.server_side
import data.fleetvet.lib.outcome

findings contains object.union(refused(["metadata", "generateName"], "the object has no name"), advice) if {
	input.source.applied.tool == "helm"
	not input.source.applied.method
	server_side.lacks_name
	advice := {"fix": "Give it a name. That of a hook can end in {{ .Release.Revision }}."}
}

findings contains refused(repeat.path, repeat.fault) if {
	input.source.applied.tool == "helm"
	not input.source.applied.method
	some repeat in server_side.repeats
}

# pod/repeated-env reports the variables that do not build on the earlier one.
findings contains refused(repeat.path, repeat.fault) if {
	input.source.applied.tool == "helm"
	not input.source.applied.method
	some repeat in server_side.repeated_variables
	repeat.extends
}

refused(path, fault) := outcome.finding(path, fault, "Helm 4's server-side apply refuses it")
