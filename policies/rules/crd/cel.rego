# METADATA
# title: A custom resource must pass the CEL rules of its CRD
# description: |
#   The rules under `x-kubernetes-validations` run with the API server's cost limits, once the object fits its
#   schema. Rules on `oldSelf` apply only to an update.
# custom:
#   severity: error
#   basis: schema
#   fix: Change the object as the message of the rule says.
package fleetvet.rules.crd.cel

import data.fleetvet.lib.crd.faults
import data.fleetvet.lib.outcome

findings contains outcome.refused(fault.path, message) if {
	some fault in input.source.schema.cel
	message := sprintf("%s breaks a rule of its CRD: %s", [faults.subject(fault), fault.detail])
}
