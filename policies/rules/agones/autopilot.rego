# METADATA
# title: On GKE Autopilot, Agones leaves scheduling and ports to GKE
# description: |
#   There its webhook takes only Packed scheduling, no Static port, and no port range but the default one.
#   The rule is silent unless `agones.cloudProduct` is `gke-autopilot`.
# related_resources:
#   - https://agones.dev/site/docs/installation/creating-cluster/gke/
# custom:
#   severity: error
#   fix: Use Packed scheduling, and Dynamic or Passthrough ports from the default range.
package fleetvet.rules.agones.autopilot

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains finding(spec, ["scheduling"], "scheduling Distributed is not available") if {
	versions.autopilot
	some type in ["FleetSpec", "GameServerSetSpec", "GameServerSpec"]
	some spec in views.nodes[type]
	spec.value.scheduling == "Distributed"
}

# Agones fills in no defaults for a set.
findings contains finding(spec, ["scheduling"], "scheduling: Packed is required") if {
	versions.autopilot
	some spec in views.nodes.GameServerSetSpec
	not spec.value.scheduling
}

findings contains finding(port, ["portPolicy"], "portPolicy Static is not available") if {
	versions.autopilot
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "Static"
}

findings contains finding(port, ["portPolicy"], fault) if {
	versions.autopilot
	not settings.gates.AutopilotPassthroughPort
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "Passthrough"
	fault := settings.needs_gate("portPolicy Passthrough", "AutopilotPassthroughPort")
}

findings contains finding(port, ["range"], sprintf("range %s is not available", [text.show(port.value.range)])) if {
	versions.autopilot
	some port in views.nodes.GameServerPort
	not port.value.range in {"", "default"}
	game_servers.policy_of(port) != "None"
}

findings contains finding(eviction, ["safe"], fault) if {
	versions.autopilot
	not settings.gates.GKEAutopilotExtendedDurationPods
	some eviction in views.nodes.Eviction
	eviction.value.safe == "OnUpgrade"
	fault := settings.needs_gate("safe: OnUpgrade", "GKEAutopilotExtendedDurationPods")
}

finding(node, steps, fault) := object.union(refused, {"covers": [path]}) if {
	not game_servers.skips_pod_checks
	path := paths.below(node, steps)
	refused := outcome.refused(path, sprintf("on GKE Autopilot, %s", [fault]))
}
