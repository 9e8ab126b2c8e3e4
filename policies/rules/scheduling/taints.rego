# METADATA
# title: A Node must not repeat a taint, nor a RuntimeClass a toleration
# description: |
#   Two taints are the same if their key and effect are. Two tolerations are the same if they differ only in
#   `tolerationSeconds`.
# custom:
#   severity: error
#   fix: Remove one of the two.
package fleetvet.rules.scheduling.taints

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.lists
import data.fleetvet.lib.views

findings contains fields.invalid(spec, ["taints", i], "the taint's key and effect are given twice") if {
	some spec in views.nodes.NodeSpec
	some i in lists.repeats({at: [taint.key, taint.effect] | some at, taint in spec.value.taints})
}

findings contains fields.invalid(scheduling, ["tolerations", i], "the toleration is given twice") if {
	some scheduling in views.nodes.Scheduling
	some i in lists.repeats([object.remove(each, ["tolerationSeconds"]) | some each in scheduling.value.tolerations])
}
