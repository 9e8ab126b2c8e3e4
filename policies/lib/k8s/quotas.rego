# The ResourceQuotas that count the derived Pod, and what they demand of its containers.
package fleetvet.lib.k8s.quotas

import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.text

# {name, hard, stored, scoped}. A quota whose scopes may not hold the Pod is left out.
matching := [{"name": name, "hard": quota.value.spec.hard, "stored": quota.stored, "scoped": count(scopes) > 0} |
	some quota in input.source.namespace.quotas
	scopes := scopes_of(quota.value.spec)
	every scope in scopes {
		holds(scope)
	}
	name := text.show(object.get(quota.value, ["metadata", "name"], ""))
]

scopes_of(spec) := array.concat(
	[{"scopeName": name, "operator": "Exists"} | some name in spec.scopes],
	object.get(spec, ["scopeSelector", "matchExpressions"], []),
)

holds(scope) if {
	scope.scopeName == "Terminating"
	pods.spec.value.activeDeadlineSeconds
}

holds(scope) if {
	scope.scopeName == "NotTerminating"
	not pods.spec.value.activeDeadlineSeconds
}

holds(scope) if {
	scope.scopeName == "NotBestEffort"
	has_resources
}

holds(scope) if {
	scope.scopeName == "BestEffort"
	not has_resources
	not admitted.has_own_resources
}

# A Pod that names no class may get the cluster's default one.
holds(scope) if {
	scope.scopeName == "PriorityClass"
	class := pods.spec.value.priorityClassName
	class != ""
	selects(scope, class)
}

selects(scope, _) if scope.operator == "Exists"

selects(scope, class) if {
	scope.operator == "In"
	class in scope.values
}

selects(scope, class) if {
	scope.operator == "NotIn"
	not class in scope.values
}

has_resources if {
	some container in admitted.containers
	some bound in ["requests", "limits"]
	some resource in ["cpu", "memory"]
	object.get(container[bound][resource], "milli", 1) > 0
}

# [bound, resource] of the Pod that a quota's key counts.
counted(key) := ["limits", trim_prefix(key, "limits.")] if {
	startswith(key, "limits.")
} else := ["requests", trim_prefix(key, "requests.")]

# {container, fault} for each container that lacks what a quota counts. The fault completes "container X ...".
faults contains {"container": container, "fault": fault} if {
	not admitted.has_own_resources
	some quota in matching
	required := {[bound, resource] |
		some key, _ in quota.hard
		[bound, resource] := counted(key)
		resource in {"cpu", "memory"}
	}

	# Most of the time goes to deriving the containers, which a quota on counts does not need.
	count(required) > 0
	some container in admitted.containers
	missing := {concat(".", [bound, resource]) | some [bound, resource] in required; not container[bound][resource]}
	count(missing) > 0
	fault := sprintf("sets no %s, which the ResourceQuota %s requires", [text.either(sort(missing)), quota.name])
}
