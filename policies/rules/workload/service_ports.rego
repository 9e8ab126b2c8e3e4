# METADATA
# title: A Service's ports must be distinct
# description: |
#   A Service needs a port unless it is headless or an alias. With several, each needs a name, and no
#   two may share a number and a protocol.
# custom:
#   severity: error
#   fix: Give each port a name and a number of its own.
package fleetvet.rules.workload.service_ports

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.lists
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["spec", "ports"], "ports is required") if {
	views.kind == "Service"
	ports == []
	not views.resource.spec.type == "ExternalName"
	not views.resource.spec.clusterIP == "None"
	not views.resource.spec.clusterIPs == ["None"]
	not pods.has_malformed_field({"path": ["spec"]})
}

findings contains outcome.refused(["spec", "ports", i, "name"], "name is required when there are several ports") if {
	views.kind == "Service"
	count(ports) > 1
	some i, port in ports
	object.get(port, "name", "") == ""
}

findings contains outcome.refused(["spec", "ports", i, "port"], fault) if {
	views.kind == "Service"
	some i in lists.repeats({at: [port.port, object.get(port, "protocol", "TCP")] | some at, port in ports})
	fault := sprintf("port %s is given twice for one protocol", [text.show(ports[i].port)])
}

ports := object.get(views.resource, ["spec", "ports"], [])
