# The configuration, with the defaults of a stock Agones install.
package fleetvet.lib.settings

import data.fleetvet.lib.versions

# Only the gates that change a verdict.
gates := object.union_n([
	{
		"AutopilotPassthroughPort": true,
		"CountsAndLists": true,
		"GKEAutopilotExtendedDurationPods": true,
		"PlayerAllocationFilter": false,
		"PlayerTracking": false,
		"PortPolicyNone": true,
		"PortRanges": true,
		"ScheduledAutoscaler": true,
		"SidecarContainers": true,
		"WasmAutoscaler": false,
	},
	earlier_defaults,
	configured_gates,
	fixed_gates,
])

# The keys here and below are the names of Agones' gates, which Regal takes for names of rules.
# regal ignore:prefer-snake-case
earlier_defaults["ScheduledAutoscaler"] := false if versions.scheduled_autoscaler_is_alpha

# regal ignore:prefer-snake-case
earlier_defaults["SidecarContainers"] := false if versions.sidecar_containers_are_alpha

# Agones takes either value for these, and ignores it.
# regal ignore:prefer-snake-case
fixed_gates["AutopilotPassthroughPort"] if not versions.autopilot_passthrough_is_gated

# regal ignore:prefer-snake-case
fixed_gates["PlayerAllocationFilter"] := false if versions.lacks_players_selector

# regal ignore:prefer-snake-case
fixed_gates["PortPolicyNone"] if versions.port_policy_none_is_stable

# regal ignore:prefer-snake-case
fixed_gates["PortRanges"] if versions.port_ranges_are_stable

# A body that needs `configured_gates.X == false` is skipped outright unless the configuration says so.
default configured_gates := {}

configured_gates := input.settings.agones.featureGates

port_ranges := object.union(
	{"default": {"min": 7000, "max": 8000}},
	object.get(input.settings, ["agones", "portRanges"], {}),
)

needs_gate(subject, gate) := sprintf("%s needs the feature gate %s, which is off", [subject, gate])
