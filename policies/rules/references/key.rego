# METADATA
# title: A ConfigMap or a Secret should have the key that a Pod reads
# description: |
#   The rule reads variables, the `items` of a volume, and a mount's `subPath`. It is silent if the reference is
#   optional, if the object is not given, or if it is empty for a controller to fill. Only the names of a Secret's keys
#   are read, also from the SealedSecret or the ExternalSecret that makes it.
# custom:
#   severity: warning
#   fix: Correct the key or add it, or mark the reference as optional.
package fleetvet.rules.references.key

import data.fleetvet.lib.across.targets
import data.fleetvet.lib.across.uses
import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

seeks contains {"kind": use.kind, "name": use.name, "optional": true} if some use in uses.keys

seeks contains offer if some offer in targets.offers

facts contains fact if some fact in targets.facts

facts contains targets.packed("KeyUses", {"uses": uses.keys}) if some _ in uses.keys

findings contains object.union(outcome.across(referrer, use.path, fault, consequences[use.by]), via) if {
	some referrer in targets.unpacked("KeyUses")
	some use in referrer.uses
	holders := targets.named(referrer, use.kind, referrer.namespace, use.name)
	every holder in holders {
		targets.is_certain(holder)
		not use.key in holder.keys
	}
	fault := sprintf("%s %s has no key %s%s", [
		use.kind,
		text.show(use.name),
		text.show(use.key),
		hint(use.key, holders[0].keys),
	])
	via := targets.via(holders[0], ["metadata", "name"], sprintf("where the %s is defined", [use.kind]))
}

hint(key, keys) := spelling.hint(key, keys) if {
	count(keys) <= targets.limit
} else := ""

consequences := {
	"env": "admitted, but the container never starts",
	"items": "admitted, but the volume is never mounted",
	"subPath": "admitted, but an empty directory is mounted in place of the file",
}
