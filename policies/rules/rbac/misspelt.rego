# METADATA
# title: A role should spell its groups and resources as the API does
# description: |
#   RBAC takes any word, and a rule with a wrong one grants nothing. The rule reports a group that has a version or is
#   one typo from a well-known one, and a resource that is the singular, the kind or a typo of one that Kubernetes or
#   Agones serves in the rule's groups.
# custom:
#   severity: warning
#   fix: Use the group and the plural that kubectl api-resources prints.
#   partial: true
package fleetvet.rules.rbac.misspelt

import data.fleetvet.lib.k8s.domains
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains finding(rule, "apiGroups", index, meant) if {
	some rule in views.nodes.PolicyRule
	some index, group in rule.value.apiGroups
	not domains.resources[group]
	group != "*"
	meant := meant_group(group)
	not meant in rule.value.apiGroups
}

findings contains finding(rule, "resources", index, concat("", [meant, trim_prefix(resource, name)])) if {
	some rule in views.nodes.PolicyRule
	served := [names | some group in rule.value.apiGroups; names := domains.resources[group]]

	# Another group may serve any name.
	count(served) == count(rule.value.apiGroups)
	some index, resource in rule.value.resources
	name := split(resource, "/")[0]
	name != "*"
	every names in served {
		not name in names
	}
	meant := min({one | some names in served; some one in names; is_slip(lower(name), one)})
	not meant in rule.value.resources
}

finding(rule, field, index, meant) := outcome.finding(paths.below(rule, [field, index]), fault, consequence) if {
	noun := {"apiGroups": "API group", "resources": "resource"}[field]
	fault := sprintf("there is no %s %s; did you mean %q?", [noun, text.show(rule.value[field][index]), meant])
	consequence := "admitted, but it grants nothing"
}

meant_group(group) := "" if {
	group in {"core", "v1"}
} else := kinds.group_of(group) if {
	contains(group, "/")
} else := domains.meant_group(group)

is_slip(name, resource) if plural(name) == resource

is_slip(name, resource) if {
	count(name) >= 4
	spelling.is_typo(name, resource)
}

plural(kind) := kind if {
	kind == "endpoints"
} else := concat("", [kind, "es"]) if {
	endswith(kind, "s")
} else := concat("", [regex.replace(kind, `y$`, "ie"), "s"])
