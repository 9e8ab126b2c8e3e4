package config

import (
	"math"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/spell"
)

// featureGates are those of Agones 1.57. The defaults of the ones that change
// a verdict are in policies/lib/settings.rego.
var featureGates = []string{
	"AutopilotPassthroughPort", "CountsAndLists", "DisableResyncOnSDKServer", "Example",
	"FleetAutoscaleRequestMetaData", "GKEAutopilotExtendedDurationPods", "PlayerAllocationFilter",
	"PlayerTracking", "PortPolicyNone", "PortRanges", "ProcessorAllocator", "RollingUpdateFix",
	"ScheduledAutoscaler", "SidecarContainers", "WasmAutoscaler",
}

func readAgones(agones node) ast.Object {
	result := ast.NewObject()

	agones.fields(map[string]func(node){
		"featureGates": func(gates node) {
			states := ast.NewObject()

			gates.entries(func(name string, state node) {
				if !slices.Contains(featureGates, name) {
					state.fail(spell.Unknown("feature gate", name, featureGates))
				}

				set(states, name, ast.Boolean(state.boolean()))
			})
			set(result, "featureGates", states)
		},
		"portRanges": func(ranges node) {
			installed := ast.NewObject()

			ranges.entries(func(name string, ports node) { set(installed, name, readPortRange(ports)) })
			set(result, "portRanges", installed)
		},
	})

	return result
}

// readPortRange reads [first, last], as the Agones chart writes it.
func readPortRange(ports node) ast.Object {
	var ends []int64

	ports.items(func(port node) { ends = append(ends, port.integer(1, math.MaxUint16)) })

	if len(ends) != 2 || ends[0] > ends[1] {
		ports.fail("want the first and the last port, as in [7000, 8000]")

		return ast.NewObject()
	}

	return ast.NewObject(ast.InternedItem("min", ends[0]), ast.InternedItem("max", ends[1]))
}
