# METADATA
# title: Affinity and spread must be consistent
# description: |
#   Covers the values of required node affinity, `matchLabelKeys`, topology spread and scheduling gates.
# custom:
#   severity: error
#   fix: Correct the term or the constraint.
package fleetvet.rules.pod.scheduling

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(requirement, ["values", i]), fault) if {
	some requirement in views.nodes.NodeSelectorRequirement
	"nodeSelectorTerms" in requirement.path
	some i, value in requirement.value.values
	not k8s.is_format("label-value", value)
	fault := formats.fault("value", "label-value", value)
}

findings contains outcome.invalid(paths.below(term, [field]), sprintf("%s needs a labelSelector", [field])) if {
	some term in terms
	some field in ["matchLabelKeys", "mismatchLabelKeys"]
	count(term.value[field]) > 0
	not term.value.labelSelector
}

findings contains refusal.of_pod(paths.below(term, ["matchLabelKeys", i]), fault) if {
	some term in terms
	keys := term.value.matchLabelKeys
	clashing := selected_twice(term.value) | {key | some key in term.value.mismatchLabelKeys}
	copies := lists.repeats(keys)
	some i, key in keys
	key in clashing
	not i in copies
	fault := sprintf("key %s is already in matchLabelKeys, mismatchLabelKeys or labelSelector", [text.show(key)])
}

findings contains outcome.invalid(paths.below(spread, ["minDomains"]), fault) if {
	some spread in views.nodes.TopologySpreadConstraint
	spread.value.minDomains
	spread.value.whenUnsatisfiable == "ScheduleAnyway"
	fault := "minDomains needs whenUnsatisfiable: DoNotSchedule"
}

findings contains outcome.invalid(paths.below(pods.spec, ["topologySpreadConstraints", i]), fault) if {
	spreads := pods.spec.value.topologySpreadConstraints
	some i in lists.repeats({at: [spread.topologyKey, spread.whenUnsatisfiable] | some at, spread in spreads})
	fault := sprintf("topologyKey %s is given twice with the same whenUnsatisfiable", [text.show(spreads[i].topologyKey)])
}

findings contains refusal.of_pod(paths.below(pods.spec, ["nodeName"]), "nodeName excludes schedulingGates") if {
	count(pods.spec.value.schedulingGates) > 0
	pods.spec.value.nodeName != ""
}

terms contains term if some term in views.nodes.PodAffinityTerm

terms contains term if some term in views.nodes.TopologySpreadConstraint

# The API server adds an expression for each of matchLabelKeys that the Pod has a label for, and then checks.
selected_twice(term) := {selected[i] | some i in lists.repeats(selected)} if {
	by_label := [key | some key, _ in term.labelSelector.matchLabels]
	by_expression := [expression.key | some expression in term.labelSelector.matchExpressions]
	added := [key | term.labelSelector; some key in term.matchLabelKeys; key in unmerged_labels]
	written := array.concat(by_label, by_expression)
	selected := array.concat(written, added)
}

unmerged_labels contains key if {
	not pods.is_running
	some template in pods.templates
	some key, _ in template.value.metadata.labels
}
