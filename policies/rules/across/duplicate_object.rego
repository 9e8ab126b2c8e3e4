# METADATA
# title: A deployment should hold each object once
# description: |
#   Where one release or Application has two objects of the same group, kind, namespace and name, the install
#   fails or only one of them survives. A name that a chart cuts to 63 characters is a common cause. Hooks
#   are left out, since they are applied at other times. Two deployments of one cluster overwrite each other's copy.
#   There Namespaces are left out too, and so are copies that differ only in their metadata.
# custom:
#   severity: warning
#   fix: Give each object a name of its own, or remove one.
package fleetvet.rules.across.duplicate_object

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.update.delivery

seeks contains {"kind": identity[1], "name": identity[3]}

facts contains {"kind": "Identity", "identity": identity, "content": content}

# A digest of what two deployments would fight over.
default content := ""

content := crypto.sha256(json.marshal(object.remove(input.object, ["apiVersion", "metadata", "sops"]))) if {
	input.source.applied.tool
	input.object.kind != "Namespace"
	not delivery.is_left_alone
	not "merge" in delivery.flux_settings("ssa")
}

# [group, kind, namespace, name]
identity := [group, input.object.kind, object.get(metadata, "namespace", ""), metadata.name] if {
	input.source.scoped
	input.source.role == "object"
	not input.source.partial
	not input.source.in_steps
	metadata := input.object.metadata
	is_string(metadata.name)
	not metadata.annotations["helm.sh/hook"]
	not metadata.annotations["argocd.argoproj.io/hook"]
	not is_name_unknown
	group := regex.replace(input.object.apiVersion, `/?[^/]*$`, "")
}

is_name_unknown if {
	some field in ["name", "namespace"]
	["metadata", field] in input.source.unknown
}

findings contains object.union(finding, {"via": [{"object": first, "path": path, "note": "the first one"}]}) if {
	some [_, [_, kind, _, name]], indexes in copies
	first := indexes[0]
	some index in array.slice(indexes, 1, count(indexes))
	path := ["metadata", "name"]
	fault := sprintf("the deployment already has a %s named %s", [kind, text.show(name)])
	finding := outcome.across({"object": index}, path, fault, "the install fails, or only one of them survives")
}

findings contains object.union(finding, {"via": [{"object": first, "path": path, "note": "the other one"}]}) if {
	some [first, index] in rivals
	[_, kind, _, name] := input.objects[index].facts.identity

	# Where two declarations have one name, that is the mistake.
	not strings.any_prefix_match(input.objects[index].scope, rival_titles)
	path := ["metadata", "name"]
	fault := sprintf("%s %s is also deployed by %s", [kind, text.show(name), input.objects[first].scope])
	finding := outcome.across({"object": index}, path, fault, "each overwrites the other's")
}

rivals := [[first, index] |
	some key in {item.facts.identity | some item in input.objects; item.facts.content != ""}
	indexes := [i | some i, item in deployed; item.facts.identity == key]
	first := min(indexes)
	some index in indexes
	input.objects[index].scope != input.objects[first].scope
	input.objects[index].facts.content != input.objects[first].facts.content
]

deployed := {index: item |
	some index, item in input.objects
	item.facts.content != ""
	not item.borrowed
	not item.unlisted
}

rival_titles := {sprintf("%s %s/%s ", [kind, namespace, name]) |
	some [_, index] in rivals
	[_, kind, namespace, name] := input.objects[index].facts.identity
}

copies := {key: found |
	some key in {pair[0] | some pair in listed}
	found := [pair[1] | some pair in listed; pair[0] == key]
}

listed := [[[item.scope, item.facts.identity], index] |
	some index, item in input.objects
	item.facts.kind == "Identity"
]
