# METADATA
# title: A Pod should name a ConfigMap or a Secret as kustomize builds it
# description: |
#   kustomize adds its prefix, suffix and generator's hash to a name, and updates only the references that it
#   knows: none inside a Fleet or another custom resource, and none from another namespace. The rule reports
#   a name that the deployment lacks, where the build holds that name in its changed form.
# related_resources:
#   - https://kubectl.docs.kubernetes.io/references/kustomize/kustomization/configmapgenerator/
# custom:
#   severity: warning
#   fix: Add a nameReference for this field under the kustomization's configurations, or give the name as it is built.
package fleetvet.rules.across.renamed_reference

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.renaming
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

seeks contains {"kind": reference.kind, "name": reference.name} if some reference in named

facts contains object.union(identity, {"kind": "BuiltNames", "references": named}) if {
	input.source.kustomized
	some _ in named
}

facts contains object.union(identity, {"kind": "Referent", "of": views.kind}) if views.kind in {"ConfigMap", "Secret"}

identity := {field: object.get(views.resource, ["metadata", field], "") | some field in ["name", "namespace"]}

named contains object.filter(one, {"kind", "name", "path"}) if {
	input.source.scoped
	input.source.kustomized
	some one in references.of_pod
	one.kind in {"ConfigMap", "Secret"}
}

findings contains object.union(finding, {"via": [renaming.via(target)]}) if {
	some index, item in input.objects
	item.facts.kind == "BuiltNames"
	referrer := neighbours.entry(index)
	some reference in referrer.references
	not [reference.kind, reference.name] in present
	target := renaming.renamed(referrer, reference.name, referents[[reference.kind, item.scope]])
	fault := sprintf("%s %s is renamed to %s, and this reference is not", [
		reference.kind,
		text.show(reference.name),
		text.show(target.name),
	])
	finding := outcome.across(referrer, reference.path, fault, "admitted, but its Pods do not find it")
}

present := {[item.facts.of, item.facts.name] | some item in input.objects; item.facts.kind == "Referent"}

referents := {key: found |
	some key in {pair[0] | some pair in listed}
	found := [pair[1] | some pair in listed; pair[0] == key]
}

listed := [[[item.facts.of, item.scope], {"object": index, "kind": item.facts.of, "name": item.facts.name}] |
	some index, item in input.objects
	item.facts.kind == "Referent"
]
