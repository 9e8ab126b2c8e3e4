# METADATA
# title: A selector must give as many values as its operator takes
# description: |
#   `In` and `NotIn` need values, and `Exists` and `DoesNotExist` take none. `Gt` and `Lt`, which only node
#   affinity knows, take one.
# custom:
#   severity: error
#   fix: Add or remove the values.
package fleetvet.rules.metadata.selectors

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(requirement, ["values"]), fault) if {
	some requirement in requirements
	not pods.has_malformed_field(requirement)
	operator := requirement.value.operator
	fault := sprintf("operator %s %s", [operator, why_not(operator, count(object.get(requirement.value, "values", [])))])
}

requirements contains requirement if some requirement in views.nodes.LabelSelectorRequirement

requirements contains requirement if some requirement in views.nodes.NodeSelectorRequirement

requirements contains requirement if some requirement in views.nodes.ScopedResourceSelectorRequirement

why_not(operator, 0) := "needs at least one value" if operator in {"In", "NotIn"}

why_not(operator, number) := "takes no values" if {
	operator in {"Exists", "DoesNotExist"}
	number > 0
}

why_not(operator, number) := "takes exactly one value" if {
	operator in {"Gt", "Lt"}
	number != 1
}
