# METADATA
# title: A custom resource must have valid metadata
# description: |
#   A schema shows that the API server stores the kind, so its name, namespace, labels and the rest must be valid.
#   So must those of a CRD, and of an object under `x-kubernetes-embedded-resource`. Where a rule of the family
#   `metadata` finds the same fault, that rule reports it.
# custom:
#   severity: error
#   basis: schema
#   fix: Use a value that Kubernetes allows.
package fleetvet.rules.crd.metadata

import data.fleetvet.lib.crd.faults

findings contains faults.refused(fault, sprintf("%s %s", [faults.name(fault), fault.detail])) if {
	some fault in input.source.schema.metadata
}
