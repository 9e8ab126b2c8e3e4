# METADATA
# title: A ConfigMap or Secret must have legal keys, and fit into 1 MiB
# description: |
#   Each key can become a file name, so it holds only letters, digits, `-`, `_` and `.`.
# custom:
#   severity: error
#   fix: Rename the key, or split the object.
#   partial: true
package fleetvet.rules.workload.config_data

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.refused([field, key], fault), {"key": true}) if {
	some [field, key, _] in entries
	not k8s.is_format("config-key", key)
	fault := formats.fault("key", "config-key", key)
}

findings contains object.union(outcome.refused(["binaryData", key], fault), {"key": true}) if {
	views.kind == "ConfigMap"
	some key, _ in views.resource.binaryData
	views.resource.data[key]
	fault := sprintf("key %s is also in data", [text.show(key)])
}

findings contains outcome.refused([field, key], "the values total more than the limit of 1 MiB") if {
	views.kind in {"ConfigMap", "Secret"}
	sum([size | some [_, _, size] in entries]) > 1048576
	[_, field, key] := max({[size, at, name] | some [at, name, size] in entries})
}

entries contains [field, key, least_size(field, value)] if {
	views.kind in {"ConfigMap", "Secret"}
	some field in ["data", "binaryData", "stringData"]
	some key, value in views.resource[field]
	not is_overridden(field, key)
}

is_overridden("data", key) if views.resource.stringData[key]

# A character takes at least one byte, and four of base64 make three.
least_size(field, value) := floor((count(trim_right(replace(value, "\n", ""), "=")) * 3) / 4) if {
	[views.kind, field] in {["Secret", "data"], ["ConfigMap", "binaryData"]}
} else := count(value)
