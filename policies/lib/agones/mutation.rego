# What the table's limits mean for Agones' kinds. Agones reads an object into Go types, fills in defaults
# and writes it back before its CRD sees it: a GameServer or a Fleet on create, an autoscaler always, a set never.
package fleetvet.lib.agones.mutation

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

# The value is outside the table's limits, but the cluster accepts it.
passes(problem) if {
	problem.zero
	not kinds.is_gitops
	not zero_is_seen(problem)
}

passes(problem) if {
	views.kind == "GameServer"
	problem["in"] == "Health"
	not health_is_disabled
}

passes(problem) if {
	views.kind == "GameServer"
	problem.path == ["spec", "immutableReplicas"]
}

passes(problem) if {
	views.kind == "GameServer"
	problem.path == ["spec", "container"]
	count(views.resource.spec.template.spec.containers) == 1
}

# The install has raised the limit on a list.
passes(problem) if {
	problem["in"] == "List"
	size(problem.value) >= 0
	size(problem.value) <= input.settings.agones.maxListItems
}

size(value) := count(value) if {
	is_array(value)
} else := value

health_is_disabled if game_servers.server.value.spec.health.disabled

# Go reads a zero in an optional field as absent, but a CRD's schema does not.
zero_is_seen(problem) if {
	game_servers.has_template
	in_crd(problem)
	not paths.last(problem.path) in {"initialDelaySeconds", "periodSeconds"}
}

# A finding for a value outside the table's limits.
finding(problem, fault) := outcome.finding(problem.path, fault, on_update) if {
	views.kind == "Fleet"
	is_dropped_on_create(problem)
} else := outcome.refused(problem.path, fault) if {
	game_servers.server
	in_crd(problem)
} else := outcome.refused(problem.path, fault) if {
	# The API server parses a quantity before it drops the field.
	problem.format == "quantity"
	features.is_lost(problem.path)
} else := outcome.invalid(problem.path, fault)

on_update := "dropped on create, but refused when the Fleet is applied again"

is_dropped_on_create(problem) if {
	problem.zero
	not is_needed_port(problem)
}

is_dropped_on_create(problem) if paths.last(problem.path) == "immutableReplicas"

# Agones drops the 0, and its webhook then refuses the object because the number is missing.
is_needed_port(problem) if {
	problem["in"] == "GameServerPort"
	paths.last(problem.path) == "containerPort"
	not game_servers.skips_pod_checks
	port := views.nodes.GameServerPort[paths.last(paths.parent(problem.path))]
	game_servers.policy_of(port) in {"Dynamic", "Static"}
}

# Inside a Pod template, the CRDs validate only the format of quantities and most enums.
in_crd(problem) if {
	not pods.in_pod_spec(problem.path)
	not "metadata" in problem.path
}

in_crd(problem) if problem.format in {"quantity", "timestamp"}

in_crd(problem) if {
	problem.allowed
	not problem["in"] in {"ContainerResizePolicy", "ContainerRestartRuleOnExitCodes", "LabelSelectorRequirement", "PodOS"}
	not [problem["in"], paths.last(problem.path)] in {
		["Container", "restartPolicy"],
		["PodSecurityContext", "seLinuxChangePolicy"],
		["VolumeMount", "recursiveReadOnly"],
	}
	not is_only_in_crd_enum(problem)
}

# The CRD's enum is wider than what a Pod takes.
is_only_in_crd_enum(problem) if {
	problem["in"] == "NodeFieldRequirement"
	problem.value in {"Exists", "DoesNotExist", "Gt", "Lt"}
}

is_only_in_crd_enum(problem) if {
	versions.crd_has_comparing_tolerations
	problem["in"] == "Toleration"
	paths.last(problem.path) == "operator"
	problem.value in {"Gt", "Lt"}
}

# A finding for a required field that is missing.
missing(problem, fault) := outcome.refused(problem.path, fault) if {
	game_servers.server
	pods.in_pod_spec(problem.path)
	crd_misses(problem)
} else := outcome.invalid(problem.path, fault)

# Agones writes a missing list back as null, and a missing scalar as a zero that only an enum refuses.
crd_misses(problem) if paths.last(problem.path) in {"containers", "monitors", "nodeSelectorTerms"}

crd_misses(problem) if {
	field := shape.table().types[problem["in"]].fields[paths.last(problem.path)]
	in_crd(object.union(problem, {"allowed": field.enum}))
}

# The CRD follows Kubernetes' Go types, which mark these optional although a Pod needs them.
crd_misses(problem) if {
	views.kind == "GameServerSet"
	problem.value == null
	not [problem["in"], paths.last(problem.path)] in optional_in_crd
}

optional_in_crd := {
	["ConfigMapEnvSource", "name"],
	["ConfigMapKeySelector", "name"],
	["ConfigMapProjection", "name"],
	["ConfigMapVolumeSource", "name"],
	["Container", "image"],
	["EphemeralVolumeSource", "volumeClaimTemplate"],
	["ExecAction", "command"],
	["ImageVolumeSource", "reference"],
	["PodDNSConfigOption", "name"],
	["SecretEnvSource", "name"],
	["SecretKeySelector", "name"],
	["SecretProjection", "name"],
	["SecretVolumeSource", "secretName"],
}
