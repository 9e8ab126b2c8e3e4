# The workload that the current HorizontalPodAutoscaler or KEDA ScaledObject scales.
package fleetvet.lib.across.scalers

import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.views

kinds := {"HorizontalPodAutoscaler", "ScaledObject"}

# The kinds that are known to have a scale, with their groups.
groups := {"Deployment": "apps", "ReplicaSet": "apps", "StatefulSet": "apps", "Fleet": "agones.dev"}

target := {"kind": one.kind, "name": one.name, "api_version": version} if {
	views.resource.kind in kinds
	some one in references.of_object
	version := targets.text_at(["spec", "scaleTargetRef", "apiVersion"])
}

fact := targets.packed("Scaler", {"target": target, "least": least, "rendered": targets.is_rendered})

# KEDA scales to zero, so its least number of running replicas is not fixed.
default least := null

least := object.get(views.resource.spec, "minReplicas", 1) if views.resource.kind == "HorizontalPodAutoscaler"

# Evaluated across objects.
in_run := targets.unpacked("Scaler")

# Most charts name an object RELEASE-CHART, or only RELEASE if the release is named after the chart.
# So "release-name-lobby" may well be "lobby" once it is installed.
workloads_of(scaler) := found if {
	scaler.rendered
	startswith(scaler.target.name, regex.replace(scaler.scope, `^.*[/\\]`, ""))
	found := named(scaler, concat("-", ["release-name", scaler.target.name]))
	count(found) > 0
} else := named(scaler, scaler.target.name)

named(scaler, name) := targets.named(scaler, scaler.target.kind, scaler.namespace, name)
