# METADATA
# title: A role's rule must name either resources or URLs
# description: |
#   A rule for resources needs both `apiGroups` and `resources`; the core group is `""`. Only a ClusterRole
#   takes `nonResourceURLs`, and in a rule of their own.
# custom:
#   severity: error
#   fix: Add the missing list, or split the rule.
package fleetvet.rules.rbac.rules

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.views

findings contains fields.required(rule, name, "in a rule for resources") if {
	some rule in views.nodes.PolicyRule
	not fields.has(rule, "nonResourceURLs")
	some name in ["apiGroups", "resources"]
}

findings contains fields.needs(rule, "nonResourceURLs", "a ClusterRole") if {
	views.kind == "Role"
	some rule in views.nodes.PolicyRule
	rule.value.nonResourceURLs
}

findings contains fields.needs(rule, "nonResourceURLs", "a rule without apiGroups, resources and resourceNames") if {
	views.kind == "ClusterRole"
	some rule in views.nodes.PolicyRule
	rule.value.nonResourceURLs
	fields.given(rule, ["apiGroups", "resources", "resourceNames"]) != []
}
