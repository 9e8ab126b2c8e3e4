# Input for the rules across objects.
package fleetvet.lib.fixture

import data.fleetvet.lib.facts

# From a map of file names to lists of envelopes, as the engine would build it.
repository(files) := {"settings": {}, "objects": [{"file": file, "facts": kept} |
	some file in sort(object.keys(files))
	some document in files[file]

	# regal ignore:with-outside-test-context
	kept := facts.kept with input as document
]}

together(documents) := repository({"all.yaml": documents})

renamed(base, name) := changed(base, {"metadata": {"name": name}})

in_namespace(base, namespace) := changed(base, {"metadata": {"namespace": namespace}})

as_patch(base) := with_source(base, {"partial": true})

core(kind, name, fields) := envelope(object.union(
	{"apiVersion": "v1", "kind": kind, "metadata": {"name": name}},
	fields,
))
