# METADATA
# title: The Pods of a Service should have the port that its targetPort names
# description: |
#   A Pod gets no endpoint for a port unless one of its containers declares that name, with that protocol.
#   The names under a GameServer's `ports` do not reach its Pod.
# custom:
#   severity: warning
#   fix: Name the container's port, or give the targetPort as a number.
package fleetvet.rules.references.target_port

import data.fleetvet.lib.across.selection
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if {
	selection.service
	count(selection.named_ports) > 0
	some target in selection.seeks
}

facts contains selection.service

facts contains fact if some fact in targets.workload_facts

findings contains object.union(outcome.across(service, path, fault, consequence), via) if {
	some service in selection.services
	count(service.named_ports) > 0
	workloads := selection.selected(service)
	some port in service.named_ports
	every workload in workloads {
		targets.is_certain(workload)
		not workload.meshed
		not [port.name, port.protocol] in workload.ports
	}
	first := workloads[0]
	path := ["spec", "ports", port.index, "targetPort"]
	fault := sprintf("the Pods of %s %s have no %s port named %s%s", [
		first.kind,
		text.show(first.name),
		port.protocol,
		text.show(port.name),
		hint(first),
	])
	via := targets.via(first, ["metadata", "name"], sprintf("where the %s is defined", [first.kind]))
	consequence := "admitted, but the port has no endpoints"
}

hint(workload) := "; Agones adds a GameServer's ports without their names" if {
	workload.group == "agones.dev"
} else := sprintf(", only %s", [text.either(array.slice(names, 0, 8))]) if {
	names := [sprintf("%s (%s)", [text.show(name), protocol]) | some [name, protocol] in workload.ports]
	count(names) > 0
} else := ""
