# METADATA
# title: A GameServer's features must be switched on
# description: |
#   `players` needs the gate PlayerTracking, which is off by default. Counters, lists and priorities
#   need CountsAndLists, and portPolicy None needs PortPolicyNone; both are on by default.
# related_resources:
#   - https://agones.dev/site/docs/guides/feature-stages/
# custom:
#   severity: error
#   fix: Remove the field or, if the cluster has the gate on, say so under agones.featureGates in .fleetvet.yaml.
#   partial: true
#   assumes: [agones.version, agones.featureGates]
package fleetvet.rules.agones.feature_gates

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.settings
import data.fleetvet.lib.views

findings contains finding(players.path, "players", "PlayerTracking") if {
	not settings.gates.PlayerTracking
	some players in views.nodes.Players
}

findings contains finding(paths.below(node, [field]), field, "CountsAndLists") if {
	settings.configured_gates.CountsAndLists == false
	some type in ["FleetSpec", "GameServerSetSpec", "GameServerSpec"]
	some node in views.nodes[type]
	some field in ["counters", "lists", "priorities"]
	is_kept(node.value[field])
}

findings contains finding(paths.below(port, ["portPolicy"]), "portPolicy None", "PortPolicyNone") if {
	settings.configured_gates.PortPolicyNone == false
	not settings.gates.PortPolicyNone
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "None"
}

# Agones drops an empty collection from the kinds that it rewrites.
is_kept(collection) if count(collection) > 0

is_kept(_) if views.kind == "GameServerSet"

# If the object came from a cluster, that cluster has the gate on.
finding(path, subject, gate) := outcome.refused(path, settings.needs_gate(subject, gate)) if not views.live
