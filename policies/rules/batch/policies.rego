# METADATA
# title: A Job's failure and success policies must be able to match
# description: |
#   A failure rule has either exit codes, in rising order, or Pod conditions. A success rule names indexes
#   that the Job has, in rising order, or a count that it can reach.
# custom:
#   severity: error
#   fix: Correct the policy's rule.
package fleetvet.rules.batch.policies

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.exactly_one(rule, ["onExitCodes", "onPodConditions"]) if {
	some rule in views.nodes.PodFailurePolicyRule
}

findings contains fields.invalid(rule, ["action"], "action FailIndex needs backoffLimitPerIndex") if {
	not job.value.backoffLimitPerIndex
	some rule in views.nodes.PodFailurePolicyRule
	rule.value.action == "FailIndex"
}

findings contains fields.invalid(job, ["podReplacementPolicy"], fault) if {
	job.value.podFailurePolicy
	job.value.podReplacementPolicy == "TerminatingOrFailed"
	fault := "podFailurePolicy needs podReplacementPolicy: Failed"
}

findings contains fields.invalid(codes, ["containerName"], fault) if {
	some codes in views.nodes.PodFailurePolicyOnExitCodesRequirement
	name := codes.value.containerName
	names := {container.value.name | some container in views.nodes.Container}
	not name in names
	fault := sprintf("the Pod has no container %s%s", [text.show(name), spelling.hint(name, names)])
}

findings contains fields.invalid(codes, ["values", i], "exit codes must rise, each given once") if {
	some codes in views.nodes.PodFailurePolicyOnExitCodesRequirement
	some i, code in codes.value.values
	codes.value.values[i - 1] >= code
}

findings contains fields.invalid(codes, ["values", i], "exit code 0 is no failure, so operator In cannot take it") if {
	some codes in views.nodes.PodFailurePolicyOnExitCodesRequirement
	codes.value.operator == "In"
	some i, 0 in codes.value.values
}

findings contains fields.invalid(rule, [], "succeededIndexes or succeededCount is required") if {
	some rule in views.nodes.SuccessPolicyRule
	rule.value == {}
}

findings contains fields.invalid(rule, ["succeededIndexes"], fault) if {
	some rule in views.nodes.SuccessPolicyRule
	completions := job.value.completions
	ends := array.concat([end | some range in ranges(rule); some end in range], [completions])
	some i, end in ends
	ends[i - 1] >= end
	fault := sprintf("indexes must rise, and stay below the Job's %s", [text.counted(completions, "completion")])
}

findings contains fields.invalid(rule, ["succeededCount"], fault) if {
	some rule in views.nodes.SuccessPolicyRule
	wanted := rule.value.succeededCount
	wanted > indexes(rule)
	fault := sprintf("succeededCount %s is above the number of indexes, %s", [text.show(wanted), text.show(indexes(rule))])
}

job := views.nodes.JobSpec[0]

# Each is [index] or [first, last].
ranges(rule) := [[to_number(regex.replace(end, `^\+?0*([0-9])`, "$1")) | some end in split(range, "-")] |
	not pods.has_malformed_field(rule)
	some range in split(rule.value.succeededIndexes, ",")
	range != ""
]

indexes(rule) := sum([size | some range in ranges(rule); size := (max(range) - min(range)) + 1]) if {
	rule.value.succeededIndexes
} else := job.value.completions
