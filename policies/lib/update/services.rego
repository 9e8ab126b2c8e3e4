# A Service's address, which the API server allocates and keeps when a manifest has none.
package fleetvet.lib.update.services

import data.fleetvet.lib.views

# Undefined if the manifest leaves it to the cluster.
address(spec) := given if {
	given := spec.clusterIP
} else := spec.clusterIPs[0]

default address_path := ["spec", "clusterIP"]

address_path := ["spec", "clusterIPs", 0] if {
	not views.resource.spec.clusterIP
	views.resource.spec.clusterIPs
}

# An ExternalName has none, so a change to or from that type starts afresh.
keeps_address if {
	views.kind == "Service"
	input.update.old.spec.type != "ExternalName"
	input.update.new.spec.type != "ExternalName"
}

was_headless if address(input.update.old.spec) == "None"

drops_none if {
	keeps_address
	was_headless
	not address(input.update.new.spec)
}
