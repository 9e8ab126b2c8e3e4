# METADATA
# title: The Pod's own resources must cover its containers
# description: |
#   `resources` in a Pod spec takes only CPU, memory and huge pages. Its request, or without one its limit,
#   must cover what the containers request together. Agones adds a sidecar that requests 30m of CPU.
# custom:
#   severity: error
#   fix: Raise the Pod's amount, or lower those of its containers.
package fleetvet.rules.pod.shared_resources

import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.features
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.text
import data.fleetvet.lib.versions

findings contains object.union(outcome.invalid(path, fault), {"key": true, "covers": [path]}) if {
	some side in ["requests", "limits"]
	some name, _ in shared[side]
	not is_shareable(name)
	path := paths.below(pods.spec, ["resources", side, name])
	fault := sprintf("a Pod can share cpu, memory and huge pages, but not %s", [text.show(name)])
}

findings contains object.union(outcome.invalid(path, "only a container takes claims"), {"covers": [path]}) if {
	shared.claims != false
	reaches_pod(shared.claims)
	path := paths.below(pods.spec, ["resources", "claims"])
}

findings contains outcome.invalid(excess.path, fault) if {
	some excess in above_limit
	fault := sprintf("%s limit %s is above the Pod's limit %s", [
		text.shorten(excess.name),
		text.show(excess.value),
		text.show(shared.limits[excess.name]),
	])
}

findings contains refusal.of_pod(paths.below(pods.spec, ["resources", side, name]), fault) if {
	some side in ["requests", "limits"]
	some name, amount in shared[side]
	bounds_total(side, name)
	is_shareable(name)
	not name in {excess.name | some excess in above_limit}
	resources.milli(amount) >= 0
	total(name) > resources.milli(amount)
	fault := sprintf("the Pod's %s %s is less than the %s that its containers request%s", [
		text.shorten(name), text.show(amount),
		written(name, total(name)), sidecar_note(name),
	])
}

shared := pods.spec.value.resources if features.keeps(pods.spec, "resources")

# A controller's Go types leave out an empty list.
reaches_pod(list) if count(list) > 0

reaches_pod(_) if not pods.validated_later

is_shareable(name) if name in {"cpu", "memory"}

is_shareable(name) if resources.is_huge_pages(name)

bounds_total("requests", _) := true

bounds_total("limits", name) if not shared.requests[name]

above_limit contains {"path": path, "name": name, "value": amount} if {
	limits := shared.limits
	some i, container in pods.spec.value.containers
	some name, amount in container.resources.limits
	limit := limits[name]
	resources.milli(limit) >= 0
	resources.milli(amount) > resources.milli(limit)
	path := paths.below(pods.spec, ["containers", i, "resources", "limits", name])
}

# The peak demand: all the containers together, or one init container with the sidecars started before it.
total(name) := max(array.concat([running], starting)) if {
	inits := object.get(pods.spec.value, "initContainers", [])
	containers := [request("containers", i, name) | some i, _ in pods.spec.value.containers]
	sidecars := [lasting(i, name) | some i, _ in inits]
	running := (sum(containers) + sum(sidecars)) + of_agones(name)
	starting := [amount |
		some i, _ in inits
		amount := (request("initContainers", i, name) + sum(array.slice(sidecars, 0, i))) + of_agones_at_start(name)
	]
}

lasting(i, name) := request("initContainers", i, name) if {
	pods.spec.value.initContainers[i].restartPolicy == "Always"
} else := 0

# A limit stands in for a request that is left out.
request(list, i, name) := resources.milli(amount) if {
	amount := pods.spec.value[list][i].resources.requests[name]
} else := 0 if {
	paths.below(pods.spec, [list, i, "resources", "requests", name]) in resources.zeroed
} else := resources.milli(object.get(pods.spec.value[list][i], ["resources", "limits", name], 0))

of_agones(name) := injected.sidecar_cpu if {
	name == "cpu"
	pods.by_agones
} else := 0

of_agones_at_start(name) := of_agones(name) if {
	settings.gates.SidecarContainers
	not versions.sidecar_is_last_init_container
} else := 0

sidecar_note(name) := sprintf(", with %dm for Agones' sidecar", [injected.sidecar_cpu]) if {
	of_agones(name) > 0
} else := ""

written(name, milli) := sprintf("%sm", [text.show(milli)]) if {
	name == "cpu"
} else := text.counted(ceil(milli / 1000), "byte")
