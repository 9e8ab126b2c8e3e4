# METADATA
# title: A binding must name its role and subjects as their kinds demand
# description: |
#   A ServiceAccount has no `apiGroup`, and in a ClusterRoleBinding it needs a `namespace`. Users and groups
#   are in `rbac.authorization.k8s.io`. A ClusterRoleBinding cannot grant a Role.
# custom:
#   severity: error
#   fix: Correct the subject or the roleRef.
package fleetvet.rules.rbac.bindings

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.outcome
import data.fleetvet.lib.views

findings contains outcome.refused(["roleRef", "kind"], "a ClusterRoleBinding can only grant a ClusterRole") if {
	views.kind == "ClusterRoleBinding"
	views.resource.roleRef.kind == "Role"
}

findings contains fields.required(subject, "namespace", "for a ServiceAccount in a ClusterRoleBinding") if {
	views.kind == "ClusterRoleBinding"
	some subject in views.nodes.Subject
	subject.value.kind == "ServiceAccount"
}

findings contains fields.invalid(subject, ["name"], formats.fault("name", "dns-subdomain", name)) if {
	some subject in views.nodes.Subject
	subject.value.kind == "ServiceAccount"
	name := subject.value.name
	not k8s.is_format("dns-subdomain", name)
}

findings contains fields.invalid(subject, ["apiGroup"], fault) if {
	some subject in views.nodes.Subject
	given := subject.value.apiGroup
	group := groups[subject.value.kind]
	not given in {"", group}
	fault := sprintf("apiGroup of a %s must be %q, or left out", [subject.value.kind, group])
}

groups := {"ServiceAccount": "", "User": "rbac.authorization.k8s.io", "Group": "rbac.authorization.k8s.io"}
