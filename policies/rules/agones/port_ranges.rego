# METADATA
# title: A port that Agones must complete needs an installed range
# description: |
#   Agones ignores a port whose `range` it was not installed with. A Passthrough port then has no
#   number, and a TCPUDP port is not split in two, so the Pod is refused.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserver/
# custom:
#   severity: error
#   fix: Correct the name, or list the range under agones.portRanges in .fleetvet.yaml.
#   assumes: [agones.portRanges]
package fleetvet.rules.agones.port_ranges

import data.fleetvet.lib.agones.ranges
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains outcome.finding(paths.below(port, ["range"]), fault, consequence) if {
	some port in views.nodes.GameServerPort
	ranges.breaks_pod(port)
	fault := ranges.why_unknown(port.value.range)
	consequence := outcome.admitted_then("its Pod is refused")
}
