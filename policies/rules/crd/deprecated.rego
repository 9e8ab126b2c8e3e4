# METADATA
# title: A custom resource should not use a deprecated version
# description: |
#   The CRD marks the version as deprecated, so the API server answers each request with a warning.
# custom:
#   severity: warning
#   basis: schema
#   fix: Move to a newer version of the kind.
package fleetvet.rules.crd.deprecated

import data.fleetvet.lib.outcome

findings contains outcome.finding(fault.path, message, "a later CRD may stop serving it") if {
	some fault in input.source.schema.deprecated
	message := sprintf("%s %s is deprecated%s", [input.object.apiVersion, input.object.kind, notice(fault.detail)])
}

notice("") := ""

notice(detail) := concat("", [": ", detail]) if detail != ""
