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
	object.get(input.settings, ["agones", "featureGates"], {}),
)

port_ranges := object.union(
	{"default": {"min": 7000, "max": 8000}},
	object.get(input.settings, ["agones", "portRanges"], {}),
)
