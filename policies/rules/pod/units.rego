# METADATA
# title: A quantity should have the unit that was meant
# description: |
#   `m` means thousandths, so `768m` of memory is less than one byte, and a bare `512` is 512 bytes. CPU is
#   stored in whole thousandths.
# custom:
#   severity: warning
#   fix: Write Mi or M for megabytes, and whole thousandths of a CPU.
#   partial: true
package fleetvet.rules.pod.units

import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.k8s.templates
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(size.path, fault, "admitted, but far too small to be of use") if {
	some size in sizes
	fault := sprintf("%s %s %s", [paths.last(size.path), text.show(size.value), why_tiny(size.value)])
}

findings contains outcome.finding(amount.path, fault, sprintf("the Pod gets %sm", [text.show(amount.milli)])) if {
	some amount in resources.unusual
	amount.name == "cpu"
	amount.rounded
	amount.milli > 0
	fault := sprintf("cpu %s is finer than 1m", [text.show(amount.value)])
}

sizes contains {"path": amount.path, "value": amount.value} if {
	some amount in resources.unusual
	amount.name in {"memory", "ephemeral-storage"}
}

sizes contains {"path": paths.below(volume, ["sizeLimit"]), "value": volume.value.sizeLimit} if {
	some volume in views.nodes.EmptyDirVolumeSource
}

sizes contains {"path": paths.below(claim, ["requests", "storage"]), "value": claim.value.requests.storage} if {
	some claim in views.nodes.VolumeResourceRequirements
	endswith(sprintf("%v", [claim.value.requests.storage]), "m")
}

sizes contains {"path": paths.below(quota, ["hard", name]), "value": value} if {
	some quota in views.nodes.ResourceQuotaSpec
	some name, value in quota.value.hard
	regex.match(`^((requests|limits)\.)?(memory|ephemeral-storage)$|(^|/)requests\.storage$`, name)
}

sizes contains {"path": paths.below(limit, [bound, name]), "value": value} if {
	some limit in views.nodes.LimitRangeItem
	some bound in ["default", "defaultRequest", "max", "min"]
	some name in ["memory", "ephemeral-storage", "storage"]
	value := limit.value[bound][name]

	# A minimum of one byte only demands some request.
	not [bound, value] in {["min", 1], ["min", "1"]}
}

sizes contains {"path": templates.path_in(pod, paths.below(amounts, [name])), "value": value} if {
	views.kind == "UnknownKind"
	some [pod, scan] in templates.scans
	some amounts in scan.nodes.UnusualResources
	some name in ["memory", "ephemeral-storage"]
	value := amounts.value[name]
}

# A cluster prints 0.1Gi as 107374182400m, so large numbers pass.
why_tiny(size) := sprintf("is in thousandths of a byte; did you mean %q?", [concat("", [digits, "Mi"])]) if {
	is_string(size)
	regex.match(`^[1-9][0-9]{0,5}m$`, size)
	digits := trim_suffix(size, "m")
} else := "has no unit, so it counts bytes" if {
	regex.match(`^[1-9][0-9]{0,4}$`, sprintf("%v", [size]))
}
