# What Agones makes of a GameServer's Pod template, in the target's release.
package fleetvet.lib.agones.injected

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

sidecar_name := "agones-gameserver-sidecar"

default sidecar_resources := {"requests": {"cpu": "30m"}}

sidecar_resources := input.settings.agones.sidecarResources

# In millicores.
sidecar_cpu := k8s.parse_quantity(object.get(sidecar_resources, ["requests", "cpu"], "0")).milli

default account := "agones-sdk"

account := input.settings.agones.sdkAccount

# Agones hides its service account token from the game container by mounting an empty volume over it.
hides_token if {
	pods.by_agones
	object.get(pods.spec.value, "serviceAccountName", "") == ""
}

token_volume := "empty"

token_path := "/var/run/secrets/kubernetes.io/serviceaccount"

server := game_servers.server.value.spec

# The GameServer's name, which is also its Pod's. Each x stands for a random character.
name := generated(generated(own_name)) if {
	views.kind == "Fleet"
} else := generated(own_name) if {
	views.kind == "GameServerSet"
} else := own_name

own_name := views.resource.metadata.name if {
	views.resource.metadata.name != ""
} else := generated(trim_suffix(object.get(views.resource, ["metadata", "generateName"], "unnamed"), "-"))

generated(owner) := concat("", [substring(concat("", [owner, "-"]), 0, 58), "xxxxx"])

release := sprintf("1.%s.0", [text.show(versions.agones)])

eviction := given(server, ["eviction", "safe"], "Never")

labels := object.union_n([
	{"agones.dev/safe-to-evict": json.marshal(eviction != "Never")},
	object.get(server.template, ["metadata", "labels"], {}),
	{"agones.dev/role": "gameserver", "agones.dev/gameserver": name},
	passthrough_label,
])

default passthrough_label := {}

passthrough_label := {"agones.dev/port": "autopilot-passthrough"} if {
	versions.autopilot
	some port in ports
	port.policy == "Passthrough"
}

annotations := object.union_n([
	{"cluster-autoscaler.kubernetes.io/safe-to-evict": json.marshal(eviction == "Always")},
	object.get(server.template, ["metadata", "annotations"], {}),
	{"agones.dev/container": game | game := game_servers.game_container},
	{"agones.dev/sdk-version": release},
])

# The Pod's spec, apart from its containers.
spec := object.union_n(array.concat([pods.spec.value], [addition | some addition in additions]))

additions contains {"hostname": given(pods.spec.value, ["hostname"], replace(name, ".", "-"))}

additions contains {"restartPolicy": given(pods.spec.value, ["restartPolicy"], "Never")} if {
	settings.gates.SidecarContainers
}

additions contains {"serviceAccountName": account, "volumes": volumes} if {
	hides_token
	volumes := appended(pods.spec.value, "volumes", [{"name": token_volume, "emptyDir": {}}])
}

additions contains {"affinity": {"podAffinity": {field: terms}}} if {
	given(views.resource.spec, ["scheduling"], "Packed") == "Packed"
	field := "preferredDuringSchedulingIgnoredDuringExecution"
	terms := appended(object.get(pods.spec.value, ["affinity", "podAffinity"], {}), field, [{
		"weight": 100,
		"podAffinityTerm": {
			"topologyKey": "kubernetes.io/hostname",
			"labelSelector": {"matchLabels": {"agones.dev/role": "gameserver"}},
		},
	}])
}

additions contains {"securityContext": {"seccompProfile": {"type": "Unconfined"}}} if unconfines

unconfines if {
	pods.by_agones
	versions.autopilot
	not pods.spec.value.securityContext.seccompProfile
}

# Takes the template's containers or initContainers, each as {path, value}, and returns the Pod's.
with_sidecar(field, written) := array.concat(completed(field, written), [sidecar]) if {
	field == sidecar_field
	field == "initContainers"
	versions.sidecar_is_last_init_container
} else := array.concat([sidecar], completed(field, written)) if {
	field == sidecar_field
} else := completed(field, written)

default sidecar_field := "containers"

sidecar_field := "initContainers" if settings.gates.SidecarContainers

sidecar := {"path": pods.spec.path, "injected": true, "value": object.union(
	{
		"name": sidecar_name,
		"image": concat(":", ["us-docker.pkg.dev/agones-images/release/agones-sdk", release]),
		"args": [concat("=", ["--grpc-port", grpc_port]), concat("=", ["--http-port", http_port])],
		"env": [
			{"name": "GAMESERVER_NAME", "value": name},
			{"name": "POD_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}},
			{"name": "LOG_LEVEL", "value": given(server, ["sdkServer", "logLevel"], "Info")},
		],
		"resources": sidecar_resources,
		"livenessProbe": {"httpGet": {"path": "/healthz", "port": 8080}, "initialDelaySeconds": 3, "periodSeconds": 3},
		"securityContext": object.union(
			{"allowPrivilegeEscalation": false, "runAsNonRoot": true, "runAsUser": 1000},
			sidecar_restrictions,
		),
	},
	sidecar_restart,
)}

default sidecar_restrictions := {}

sidecar_restrictions := {"capabilities": {"drop": ["ALL"]}, "seccompProfile": {"type": "RuntimeDefault"}} if {
	versions.sidecar_is_restricted
}

default sidecar_restart := {}

sidecar_restart := {"restartPolicy": "Always"} if sidecar_field == "initContainers"

grpc_port := text.show(given(server, ["sdkServer", "grpcPort"], 9357))

http_port := text.show(given(server, ["sdkServer", "httpPort"], 9358))

completed(field, written) := [{"path": container.path, "value": value} |
	some container in written
	value := object.union_n([
		container.value,
		{"env": with_sdk_variables(container.value) | gets_sdk_variables(field)},
		{"ports": appended(container.value, "ports", added) |
			added := [port.value | some port in ports_of(container.value)]
			count(added) > 0
		},
		{"volumeMounts": appended(container.value, "volumeMounts", [token_mount]) | hides_token; is_game(container)},
		{"livenessProbe": health_probe | is_game(container); not container.value.livenessProbe},
	])
]

is_game(container) if {
	not pods.is_init(container)
	container.value.name == game_servers.game_container
}

gets_sdk_variables("containers")

gets_sdk_variables("initContainers") if versions.sdk_variables_reach_init_containers

with_sdk_variables(container) := array.concat(
	[variable |
		some variable in container.env
		not object.get(variable, "name", "") in {"AGONES_SDK_GRPC_PORT", "AGONES_SDK_HTTP_PORT"}
	],
	[{"name": "AGONES_SDK_GRPC_PORT", "value": grpc_port}, {"name": "AGONES_SDK_HTTP_PORT", "value": http_port}],
)

token_mount := {"name": token_volume, "mountPath": token_path, "readOnly": true}

health_probe := {
	"httpGet": {"path": "/gshealthz", "port": 8080},
	"initialDelaySeconds": health("initialDelaySeconds", 5),
	"periodSeconds": health("periodSeconds", 5),
	"failureThreshold": health("failureThreshold", 3),
} if {
	not server.health.disabled
}

health(field, fallback) := server.health[field] if {
	server.health[field] > 0
} else := fallback

# {path, value, policy, container} for each container port that Agones adds. The path is that of the GameServer's port.
ports := [{
	"path": paths.below(game_servers.server, ["spec", "ports", index]),
	"value": object.union(numbers_of(port, index, policy), {"protocol": protocol}),
	"policy": policy,
	"container": given(port, ["container"], game_servers.game_container),
} |
	some index, port in server.ports
	policy := given(port, ["portPolicy"], "Dynamic")
	some protocol in protocols(given(port, ["protocol"], "UDP"), policy)
]

ports_of(container) := [port | some port in ports; port.container == container.name]

protocols(protocol, policy) := ["TCP", "UDP"] if {
	protocol == "TCPUDP"
	policy != "None"
} else := [protocol]

numbers_of(port, _, "None") := object.filter(port, {"containerPort"})

numbers_of(port, _, "Static") := object.filter(port, {"containerPort", "hostPort"})

numbers_of(port, index, "Dynamic") := object.union(
	object.filter(port, {"containerPort"}),
	{"hostPort": allocated(port, index)},
)

numbers_of(port, index, "Passthrough") := {"containerPort": number, "hostPort": number} if {
	number := allocated(port, index)
}

# Agones takes any free port of the range. The first ones stand for those.
allocated(port, index) := port.hostPort if {
	game_servers.is_running
	port.hostPort > 0
} else := settings.port_ranges[given(port, ["range"], "default")].min + index if {
	settings.gates.PortRanges
} else := settings.port_ranges["default"].min + index

# Agones reads 0 and "" as absent.
given(parent, steps, fallback) := value if {
	value := object.get(parent, steps, "")
	not value in {"", 0}
} else := fallback

appended(parent, field, items) := array.concat(object.get(parent, field, []), items)
