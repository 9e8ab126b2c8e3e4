# METADATA
# title: An update must pass the rules of its CRD on `oldSelf`
# description: |
#   With `--base`, a changed custom resource is validated as an update, so the CEL rules that compare it with the old
#   object run too.
# custom:
#   severity: error
#   fix: Restore the old value, or give the object a new name, or have it deleted before the change is applied.
package fleetvet.rules.update.crd_rules

import data.fleetvet.lib.crd.faults
import data.fleetvet.lib.outcome
import data.fleetvet.lib.update.delivery

findings contains outcome.finding(fault.path, message, "the update is refused") if {
	input.source.schema.transition
	delivery.is_updated
	some fault in input.source.schema.transition
	message := sprintf("the change to %s breaks a rule of its CRD: %s", [faults.name(fault), fault.detail])
}
