# METADATA
# title: Claims for devices must be declared
# description: |
#   An entry of `resourceClaims` names one claim or one template. A container can use each of those entries
#   once, or each of its requests once.
# custom:
#   severity: error
#   fix: Declare the claim in resourceClaims, or correct its name.
package fleetvet.rules.pod.resource_claims

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(claim.path, fault) if {
	some claim in views.nodes.PodResourceClaim
	count(pods.given(claim, ["resourceClaimName", "resourceClaimTemplateName"])) != 1
	not pods.has_malformed_field(claim)
	fault := "a claim needs exactly one of resourceClaimName and resourceClaimTemplateName"
}

findings contains outcome.invalid(paths.below(use, ["name"]), fault) if {
	not "" in declared
	some use in views.nodes.ResourceClaim
	name := use.value.name
	not name in declared
	fault := sprintf("resourceClaims has no entry named %s", [text.show(name)])
}

findings contains outcome.invalid(paths.below(amounts, ["claims", i, "name"]), fault) if {
	some amounts in views.nodes.ResourceRequirements
	uses := amounts.value.claims
	whole := {use.name | some use in uses; request_of(use) == ""}
	some i in lists.repeats({at: part_of(use, whole) | some at, use in uses})
	fault := sprintf("claim %s is used twice", [text.show(uses[i].name)])
}

# One without a name has a finding of its own, and may be the one meant.
declared contains object.get(claim, "name", "") if some claim in pods.spec.value.resourceClaims

request_of(use) := object.get(use, "request", "")

# Using a whole claim overlaps with using any of its requests.
part_of(use, whole) := [use.name] if {
	use.name in whole
} else := [use.name, request_of(use)]
