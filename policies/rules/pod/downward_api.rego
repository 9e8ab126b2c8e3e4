# METADATA
# title: The downward API offers only some fields
# description: |
#   A variable and a file in a volume can each read a few fields of the Pod, and not the same ones. A
#   resource can be divided only by 1, or by one of a unit.
# custom:
#   severity: error
#   fix: Use one of the values that the message names.
package fleetvet.rules.pod.downward_api

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.invalid(paths.below(reference, ["fieldPath"]), fault) if {
	some reference in views.nodes.ObjectFieldSelector
	field := reference.value.fieldPath
	fault := sprintf("fieldPath %s %s", [text.show(field), why_not(field, offered(reference))])
}

findings contains outcome.invalid(paths.below(reference, ["divisor"]), fault) if {
	some reference in views.nodes.ResourceFieldSelector
	size := resources.milli(reference.value.divisor)
	size != 0
	not pods.has_malformed_field(reference)
	allowed := divisors(reference.value.resource)
	not size in {resources.milli(divisor) | some divisor in allowed; is_printed_as(reference.value.divisor, divisor)}
	fault := sprintf("divisor %s is not %s", [text.show(reference.value.divisor), text.either(allowed)])
}

findings contains outcome.invalid(file.path, "a file needs exactly one of fieldRef and resourceFieldRef") if {
	some file in views.nodes.DownwardAPIVolumeFile
	count(pods.given(file, ["fieldRef", "resourceFieldRef"])) != 1
	not pods.has_malformed_field(file)
}

findings contains outcome.invalid(path, "containerName is required in a volume") if {
	some file in views.nodes.DownwardAPIVolumeFile
	object.get(file.value.resourceFieldRef, "containerName", "") == ""
	path := paths.below(file, ["resourceFieldRef", "containerName"])
}

offered(reference) := [
	"metadata.name", "metadata.namespace", "metadata.uid", "spec.nodeName", "spec.serviceAccountName",
	"status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
] if {
	"valueFrom" in reference.path
} else := ["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"]

why_not(field, fields) := sprintf("has a key that %s", [formats.why_not("qualified-name", key_in(field))]) if {
	not_a_key(key_in(field))
} else := sprintf("is not %s", [text.either(array.concat(fields, subscripted))]) if {
	not key_in(field)

	# The oldest name of spec.nodeName still works.
	not object.get({"spec.host": "spec.nodeName"}, field, field) in fields
}

subscripted := ["metadata.labels['KEY']", "metadata.annotations['KEY']"]

not_a_key(key) if not k8s.is_format("qualified-name", key)

key_in(field) := match[1] if {
	some match in regex.find_all_string_submatch_n(`^metadata\.labels\['(.*)'\]$`, field, 1)
} else := lower(match[1]) if {
	some match in regex.find_all_string_submatch_n(`^metadata\.annotations\['(.*)'\]$`, field, 1)
}

divisors(resource) := ["1", "1m"] if {
	endswith(resource, ".cpu")
} else := ["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"]

# The API server compares the divisor as it prints it, and a quantity keeps its notation: 1e3 is not 1k, nor 1024 1Ki.
is_printed_as(_, "1")

is_printed_as(written, divisor) if notation(written) == notation(divisor)

notation(quantity) := "decimal" if {
	is_number(quantity)
} else := "binary" if {
	contains(quantity, "i")
} else := "exponent" if {
	regex.match(`[eE][-+]?[0-9]`, quantity)
} else := "decimal"
