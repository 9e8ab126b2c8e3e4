# METADATA
# title: A custom resource must use a version that its CRD serves
# description: |
#   The API server has no endpoint for a version that the CRD lacks, or marks `served: false`.
# custom:
#   severity: error
#   basis: schema
#   fix: Use a version that is served, with the fields of that version.
package fleetvet.rules.crd.versions

import data.fleetvet.lib.crd.faults
import data.fleetvet.lib.text

findings contains faults.refused(fault, message) if {
	some fault in input.source.schema.unserved
	version := text.show(input.object.apiVersion)
	message := sprintf("the CRD of %s does not serve %s; it serves %s", [input.object.kind, version, served(fault)])
}

served(fault) := concat(", ", fault.known) if {
	fault.known
} else := "no version"
