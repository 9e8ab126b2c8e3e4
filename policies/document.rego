# The entry point for a bare document, as `fleetvet eval`, `opa eval` and conftest pass it.
package fleetvet

import data.fleetvet.configured
import data.fleetvet.engine
import data.fleetvet.lib.paths

findings contains {
	"rule": finding.rule,
	"severity": finding.severity,
	"object": title(document),
	"field": paths.field(finding.path),
	"path": finding.path,
	"msg": finding.msg,
} if {
	some document in documents
	envelope := {"object": document, "source": source, "settings": configured.settings, "rounded": rounded}
	some finding in engine.findings(envelope)
}

# Stock hosts pass a List as one document, so expand it here. Nested Lists are expanded up to three levels deep.
documents := [document | some outer in items(input); some inner in items(outer); some document in items(inner)]

items(document) := [with_kind(item, document) | some item in document.items] if {
	is_array(document.items)
	is_string(document.apiVersion)
	is_string(document.kind)
	endswith(document.kind, "List")
} else := [document]

# The API server leaves the kind out of the items of a typed list, such as a PodList.
with_kind(item, list) := object.union(item, {"apiVersion": list.apiVersion, "kind": kind}) if {
	kind := trim_suffix(list.kind, "List")
	kind != ""
	is_object(item)
	not item.kind
	not item.apiVersion
} else := item

# Names a document in messages, as in "Fleet games/arena".
title(document) := trim_space(concat(" ", [text_at(document, ["kind"]), qualified_name(document)]))

qualified_name(document) := concat("/", parts) if {
	parts := [text_at(document, ["metadata", key]) | some key in ["namespace", "name"]]
	not "" in parts
} else := text_at(document, ["metadata", "name"])

text_at(document, path) := value if {
	is_object(document)
	value := object.get(document, path, "")
	is_string(value)
} else := ""

# Only fleetvet's own reader knows how the document was written.
default source := {}

source := configured.source

# The portable edition sets this: its hosts may have passed every number through a float64.
default rounded := false

rounded := configured.rounded
