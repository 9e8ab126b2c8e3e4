# METADATA
# title: A binding's subject should match the service account that it almost names
# description: |
#   The API server takes a subject that does not exist. The rule reports one only if the same directory or build has an
#   account that the binding leaves out, with that name in another namespace or with a name that differs by one typo.
# custom:
#   severity: warning
#   fix: Give the subject the name and the namespace of the service account.
package fleetvet.rules.references.binding_subject

import data.fleetvet.lib.across.near_miss
import data.fleetvet.lib.across.references
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

seeks contains {"kind": "ServiceAccount", "name": subject.name, "optional": true} if some subject in subjects

facts contains fact if some fact in targets.facts

facts contains targets.packed("Subjects", {"subjects": subjects}) if some _ in subjects

subjects contains {"index": one.path[1], "name": one.name, "namespace": one.namespace} if {
	views.kind in {"RoleBinding", "ClusterRoleBinding"}
	some one in references.needed
	one.kind == "ServiceAccount"
}

findings contains object.union(outcome.across(binding, path, miss.fault, consequence), via) if {
	some binding in bindings
	bound := accounts_of(binding)
	some subject in binding.subjects
	miss := near_miss.of(binding, "ServiceAccount", subject.namespace, subject.name)
	not miss.target.object in bound
	not is_namesake(subject, miss.target)
	path := ["subjects", subject.index, miss.path[1]]
	consequence := "admitted, but the account gets no rights"
	via := targets.via(miss.target, miss.path, "where that ServiceAccount is defined")
}

bindings := targets.unpacked("Subjects")

accounts_of(binding) := {account.object |
	some one in binding.subjects
	some account in targets.named(binding, "ServiceAccount", one.namespace, one.name)
}

bound_anywhere := {index | some binding in bindings; some index in accounts_of(binding)}

# Another binding names the account rightly, so this one means its namesake elsewhere, unless it kept a stock namespace.
is_namesake(subject, account) if {
	subject.name == account.name
	account.object in bound_anywhere
	not subject.namespace in {"default", "kube-system", "system"}
}
