# Gives data.fleetvet.v1 the views of a bare input, as conftest passes it.
package fleetvet.lib.parts

import data.fleetvet.configured
import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

of_type(name) := [placed(entry, node) | some entry in scanned; some node in entry.nodes[name]]

pods := [placed(entry, pod) |
	some entry in objects

	# regal ignore:with-outside-test-context
	made := derived.made with input as envelope(entry)
	some pod in made
]

scanned := [{"path": entry.path, "nodes": nodes} |
	some entry in objects

	# regal ignore:with-outside-test-context
	nodes := views.nodes with input as envelope(entry)
]

envelope(entry) := {"object": entry.value, "source": {}, "settings": configured.settings}

placed(entry, node) := {"path": paths.below(entry, node.path), "value": node.value}

deployed := [entry |
	some document in documents
	is_deployed(source_of(document))
	some entry in opened(document)
	is_string(entry.value.apiVersion)
	is_string(entry.value.kind)
	entry.value.kind != ""
	not startswith(entry.value.apiVersion, "kustomize.config.k8s.io/")
]

# Only fleetvet's own reader knows what a file is for. Under any other host its content decides.
source_of(document) := source if {
	whole := configured.source
	source := whole.combined[document.path[0]]
} else := source if {
	source := configured.source
} else := {}

is_deployed(source) if {
	object.get(source, "role", "object") == "object"
	not is_patch(source)
}

# An object that could not be built is partial too, but only a patch need not have a true apiVersion.
is_patch(source) if {
	source.partial
	["apiVersion"] in source.moot
}

objects := [entry | some document in documents; some entry in opened(document)]

# Under --combine the input is [{path, contents}].
documents := [{"path": [i, "contents"], "value": entry.contents} | some i, entry in input] if {
	is_array(input)
} else := [{"path": [], "value": input}]

opened(document) := items if {
	is_string(document.value.kind)
	endswith(document.value.kind, "List")
	is_array(document.value.items)

	# The API server leaves the kind out of the items of a typed list, such as a PodList.
	implied := {
		"apiVersion": object.get(document.value, "apiVersion", ""),
		"kind": trim_suffix(document.value.kind, "List"),
	}
	items := [{"path": paths.below(document, ["items", i]), "value": object.union(implied, item)} |
		some i, item in document.value.items
		is_object(item)
	]
} else := [document]

# Hides a value's type from the compiler, which would refuse a reference into an empty object.
untyped(value) := object.get({}, "", value)
