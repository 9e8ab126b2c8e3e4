# Ends a message with what will happen, which depends on who checks the field.
package fleetvet.lib.outcome

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.paths
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

# A finding whose message ends with the given consequence.
finding(path, fault, consequence) := {"path": path, "msg": sprintf("%s (%s)", [fault, consequence])}

# The same for a rule across objects. The entry comes from lib/across/neighbours.rego.
across(entry, path, fault, consequence) := object.union(finding(path, fault, consequence), {"object": entry.object})

# A fault that the API server or a webhook sees in the object itself.
refused(path, fault) := finding(path, fault, "refused on apply")

# A fault that Kubernetes' own validation finds, which does not run on objects embedded in a custom resource.
# Undefined where nothing ever reads the field.
invalid(path, fault) := finding(path, fault, of_invalid(path)) if not is_unread(path)

of_invalid(path) := "refused on apply" if {
	is_checked_by_agones(path)
} else := admitted_then("each of its GameServers is refused") if {
	is_sole_container_name(path)
} else := admitted_then("its Pod is refused") if {
	pods.validated_later
	becomes_pod(path)
} else := admitted_then(sprintf("its %s is refused", [made_from_template[views.kind]])) if {
	array.slice(path, 0, 3) == ["spec", "template", "metadata"]
	path[3] in {"finalizers", "ownerReferences"}
} else := admitted_then("the update that marks its overflowing GameServers is refused") if {
	views.kind == "GameServerSet"
	paths.is_under(path, ["spec", "allocationOverflow"])
} else := "each allocation returns an error" if {
	in_policy_selector(path)
} else := "the StatefulSet can create no Pod" if {
	is_left_to_stateful_pods(path)
} else := "refused on apply"

admitted_then(event) := sprintf("the %s is admitted, then %s", [views.resource.kind, event])

made_from_template := {"Fleet": "GameServerSet", "GameServerSet": "GameServer"}

becomes_pod(path) if pods.in_pod_spec(path)

# Agones checks the labels and annotations of a Pod template, but not the rest of its metadata.
becomes_pod(path) if {
	some template in views.nodes.PodTemplateSpec
	some field in ["finalizers", "ownerReferences"]
	paths.is_under(path, paths.below(template, ["metadata", field]))
}

is_checked_by_agones(path) if path == in_game_pod(["containers"])

is_checked_by_agones(path) if {
	views.kind == "GameServer"
	is_sole_container_name(path)
}

# The name of a sole container is copied into the GameServer's spec.container, which must be a DNS label.
is_sole_container_name(path) if {
	path == in_game_pod(["containers", 0, "name"])
	[container] := game_servers.server.value.spec.template.spec.containers
	container.name != ""
	not k8s.is_format("dns-label", container.name)
}

in_game_pod(steps) := paths.below(game_servers.server, array.concat(["spec", "template", "spec"], steps))

is_left_to_stateful_pods(path) if {
	versions.stateful_set_templates_are_unvalidated
	views.kind == "StatefulSet"
	not array.slice(path, 3, 4) in {["restartPolicy"], ["activeDeadlineSeconds"]}
	some part in [["spec", "template", "spec"], ["spec", "volumeClaimTemplates"], ["spec", "serviceName"]]
	paths.is_under(path, part)
}

in_policy_selector(path) if {
	views.kind == "GameServerAllocation"
	paths.is_under(path, ["spec", "multiClusterSetting", "policySelector"])
}

is_unread(path) if pods.is_unused(path)

is_unread(path) if features.is_lost(path)

is_unread(path) if deferred_failure(path)

# An allocation is never stored.
is_unread(path) if {
	views.kind == "GameServerAllocation"
	path[0] == "metadata"
}

is_unread(path) if {
	in_policy_selector(path)
	not views.resource.spec.multiClusterSetting.enabled
}

# A development server has no Pod.
is_unread(path) if {
	game_servers.dev_address
	becomes_pod(path)
	not is_sole_container_name(path)
	not is_needed_by_template(path)
}

is_needed_by_template(path) if {
	not game_servers.skips_pod_checks
	path == in_game_pod(["containers"])
}

# What fails when the metadata or selector at this path is used. The API server stores it without validating it.
deferred_failure(path) := "its Jobs are refused" if {
	views.kind == "CronJob"
	paths.is_under(path, ["spec", "jobTemplate", "metadata"])
} else := "its claims are refused" if {
	views.kind == "StatefulSet"
	path[1] == "volumeClaimTemplates"
	path[3] == "metadata"
} else := "the metric cannot be read" if {
	views.kind == "HorizontalPodAutoscaler"
	path[5] == "selector"
}
