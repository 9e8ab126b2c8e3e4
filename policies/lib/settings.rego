# The configuration, with the defaults of a stock Agones install.
package fleetvet.lib.settings

# Only the gates that change a verdict.
gates := object.union(
	{
		"CountsAndLists": true,
		"PlayerAllocationFilter": false,
		"PlayerTracking": false,
		"PortPolicyNone": true,
		"PortRanges": true,
		"ScheduledAutoscaler": true,
		"SidecarContainers": true,
		"WasmAutoscaler": false,
	},
	configured_gates,
)

# A body that needs `configured_gates.X == false` is skipped outright unless the configuration says so.
default configured_gates := {}

configured_gates := input.settings.agones.featureGates

port_ranges := object.union(
	{"default": {"min": 7000, "max": 8000}},
	object.get(input.settings, ["agones", "portRanges"], {}),
)

needs_gate(subject, gate) := sprintf("%s needs the feature gate %s, which is off", [subject, gate])
