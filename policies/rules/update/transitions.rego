# METADATA
# title: A field that changes only one way must not go the other
# description: |
#   A Service keeps its address and its first IP family, and cannot become headless or cease to be. A claim cannot
#   shrink. A Pod's deadline only shortens, and it keeps its tolerations. A CRD must keep the version in which objects
#   are stored.
# custom:
#   severity: error
#   fix: Restore the old value, or give the object a new name, or have it deleted before the change is applied.
package fleetvet.rules.update.transitions

import data.fleetvet.lib.text
import data.fleetvet.lib.update.changes
import data.fleetvet.lib.update.delivery
import data.fleetvet.lib.update.immutable
import data.fleetvet.lib.update.services
import data.fleetvet.lib.views

old := input.update.old.spec

new := input.update.new.spec

findings contains object.union(changes.refused(fault.path, fault.msg), object.filter(fault, ["fix"])) if {
	input.update
	delivery.is_updated
	some fault in faults
	not changes.is_unknown(fault.path)
}

faults contains {"path": services.address_path, "msg": msg} if {
	services.keeps_address
	before := services.address(old)
	after := services.address(new)
	before != after
	msg := sprintf("the address changes from %s to %s, but a Service keeps its own", [text.show(before), text.show(after)])
}

faults contains {"path": services.address_path, "msg": "a Service that has an address cannot become headless"} if {
	services.keeps_address
	not services.address(old)
	services.address(new) == "None"
}

faults contains {"path": ["spec", "type"], "msg": sprintf("a headless Service cannot become a %s", [new.type])} if {
	services.drops_none
	new.type != "ClusterIP"
}

faults contains {"path": ["spec", "ipFamilies", 0], "msg": msg} if {
	services.keeps_address
	not services.was_headless
	old.ipFamilies[0] != new.ipFamilies[0]
	msg := sprintf("the first IP family changes from %s to %s, but a Service keeps it", [
		old.ipFamilies[0],
		new.ipFamilies[0],
	])
}

faults contains {"path": ["spec", "healthCheckNodePort"], "msg": msg} if {
	immutable.kind == "Service"
	old.healthCheckNodePort != new.healthCheckNodePort
	every spec in [old, new] {
		spec.type == "LoadBalancer"
		spec.externalTrafficPolicy == "Local"
	}

	msg := sprintf("%s, but a Service keeps it", [changes.described(changes.at(["spec", "healthCheckNodePort"]))])
}

faults contains {"path": ["spec", "resources", "requests", "storage"], "msg": msg, "fix": fix} if {
	immutable.kind == "PersistentVolumeClaim"
	before := old.resources.requests.storage
	after := new.resources.requests.storage
	bigint.cmp(k8s.parse_quantity(after).milli, k8s.parse_quantity(before).milli) < 0
	msg := sprintf("storage goes down from %s to %s, but a volume cannot shrink", [before, after])
	fix := concat(" ", [
		"Restore the old size, or move the data to a new claim.",
		"A size can go down only to take back an expansion that failed.",
	])
}

faults contains {"path": ["spec", "volumeAttributesClassName"], "msg": msg} if {
	immutable.kind == "PersistentVolume"
	old.volumeAttributesClassName
	not new.volumeAttributesClassName
	msg := "a volume's attributes class cannot be removed"
}

faults contains {"path": ["spec", "completions"], "msg": msg} if {
	immutable.kind == "Job"
	old.completionMode == "Indexed"
	new.completionMode == "Indexed"
	new.completions != old.completions
	new.completions != new.parallelism
	change := changes.described(changes.at(["spec", "completions"]))
	msg := sprintf("%s, but it can only change to equal parallelism", [change])
}

faults contains {"path": ["spec", "activeDeadlineSeconds"], "msg": msg} if {
	immutable.kind == "Pod"
	object.get(new, "activeDeadlineSeconds", old.activeDeadlineSeconds + 1) > old.activeDeadlineSeconds
	change := changes.described(changes.at(["spec", "activeDeadlineSeconds"]))
	msg := sprintf("%s, but a Pod's deadline can only shorten", [change])
}

faults contains {"path": ["spec", "tolerations"], "msg": msg} if {
	immutable.kind == "Pod"
	not has_unknown("tolerations")
	count(tolerations(old) - tolerations(new)) > 0
	msg := "a toleration is removed or changed, but a Pod can only gain them"
}

faults contains {"path": ["spec", "schedulingGates", i], "msg": msg} if {
	immutable.kind == "Pod"
	not has_unknown("schedulingGates")
	some i, gate in new.schedulingGates
	not gate in object.get(old, "schedulingGates", [])
	msg := "a scheduling gate is added, but a Pod can only lose them"
}

faults contains {"path": ["spec", "cidrs"], "msg": msg} if {
	immutable.kind == "ServiceCIDR"
	not has_unknown("cidrs")
	array.slice(new.cidrs, 0, count(old.cidrs)) != old.cidrs
	msg := "a range is removed or changed, but a ServiceCIDR can only gain a second"
}

faults contains {"path": ["spec", "versions"], "msg": msg, "fix": fix} if {
	views.resource.kind == "CustomResourceDefinition"
	is_array(new.versions)
	some version in old.versions
	version.storage == true
	not version.name in {other.name | some other in new.versions}
	msg := sprintf("the version %s is removed, but objects are stored in it", [text.show(version.name)])
	fix := concat(" ", [
		"Keep the version with storage: false.",
		"Remove it later, once the objects are migrated and status.storedVersions lacks it.",
	])
}

# Admission gives back the two that every Pod has.
tolerations(spec) := {object.remove(toleration, ["tolerationSeconds"]) |
	some toleration in spec.tolerations
	not object.get(toleration, "key", "") in {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}
}

has_unknown(field) if {
	some path in input.update.unknown
	array.slice(path, 0, 2) == ["spec", field]
}
