# Ports that name a port range which the Agones install does not define.
package fleetvet.lib.agones.ranges

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.settings
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

# Undefined if the range is installed or does not matter.
why_unknown(range) := sprintf("range %s is not an installed port range%s", [text.show(range), hint]) if {
	not range in {"", "default"}
	not settings.port_ranges[range]
	settings.gates.PortRanges
	not game_servers.is_running
	not game_servers.dev_address
	hint := spelling.hint(range, object.keys(settings.port_ranges))
}

# Whether the Pod is invalid unless Agones completes the port.
breaks_pod(port) if port.value.portPolicy == "Passthrough"

breaks_pod(port) if {
	port.value.protocol == "TCPUDP"
	game_servers.policy_of(port) == "Dynamic"
}
