# METADATA
# title: A ResourceQuota must limit known resources, within scopes that apply to them
# description: |
#   A resource without a domain is one of Kubernetes' own; other objects are counted as
#   `count/RESOURCE.GROUP`. A scope tracks only some resources, and excludes its opposite.
# custom:
#   severity: error
#   fix: Correct the resource or the scope.
package fleetvet.rules.quota.resource_quotas

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.refused(["spec", "hard", name], fault), {"key": true}) if {
	some name, _ in hard
	not is_resource(name)
	hint := spelling.hint(name, standard)
	shown := text.show(name)
	fault := sprintf("resource %s is neither a standard one nor a name such as count/jobs.batch%s", [shown, hint])
}

findings contains outcome.refused(["spec", "hard", name], fault) if {
	some name, amount in hard
	fault := sprintf("%s %s %s", [text.shorten(name), text.show(amount), why_not(name, resources.milli(amount))])
}

findings contains outcome.refused(scope.path, sprintf("scope %s does not apply to %s", [scope.value, name])) if {
	some scope in scopes
	allowed := tracked[scope.value]
	name := min({name | some name, _ in hard; is_standard(name); not name in allowed})
}

findings contains outcome.refused(scope.path, sprintf("scope %s excludes %s", [scope.value, other.value])) if {
	some scope in scopes
	some other in scopes
	scope.value == concat("", ["Not", other.value])
	scope.path[1] == other.path[1]
}

findings contains fields.invalid(selector, ["operator"], sprintf("scope %s takes only operator Exists", [scope])) if {
	some selector in views.nodes.ScopedResourceSelectorRequirement
	scope := selector.value.scopeName
	not scope in {"PriorityClass", "VolumeAttributesClass"}
	selector.value.operator != "Exists"
}

hard := views.nodes.ResourceQuotaSpec[0].value.hard

scopes contains {"path": ["spec", "scopes", i], "value": scope} if {
	some i, scope in views.nodes.ResourceQuotaSpec[0].value.scopes
}

scopes contains {"path": paths.below(selector, ["scopeName"]), "value": selector.value.scopeName} if {
	some selector in views.nodes.ScopedResourceSelectorRequirement
}

counted := {
	"configmaps", "persistentvolumeclaims", "pods", "replicationcontrollers", "resourcequotas", "secrets",
	"services", "services.loadbalancers", "services.nodeports",
}

of_pods := {"pods", "cpu", "memory", "limits.cpu", "limits.memory", "requests.cpu", "requests.memory"}

standard := union({
	counted, of_pods,
	{"ephemeral-storage", "limits.ephemeral-storage", "requests.ephemeral-storage", "requests.storage"},
})

tracked := {
	"BestEffort": {"pods"},
	"CrossNamespacePodAffinity": of_pods,
	"NotBestEffort": of_pods,
	"NotTerminating": of_pods,
	"PriorityClass": of_pods,
	"Terminating": of_pods,
	"VolumeAttributesClass": {"persistentvolumeclaims", "requests.storage"},
}

is_standard(name) if name in standard

is_standard(name) if regex.match(`^(requests\.)?hugepages-`, name)

is_resource(name) if {
	is_standard(name)
} else if {
	contains(name, "/")
	k8s.is_format("qualified-name", name)
}

why_not(name, milli) := "is negative" if {
	milli < 0
} else := "is not a whole number" if {
	is_whole(name)
	milli % 1000 != 0
}

is_whole(name) if name in counted

is_whole(name) if {
	resources.is_extended(name)
	not startswith(name, "requests.")
}
