# METADATA
# title: A built-in kind must exist in its version
# description: |
#   Reports a kind that is misspelled in one of Kubernetes' own API versions, and a well-known kind under a
#   version that the [target](../versions.md) does not serve.
# custom:
#   severity: error
#   fix: Correct the kind or the apiVersion.
#   partial: true
#   assumes: [kubernetes.version]
package fleetvet.rules.metadata.kinds

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.k8s.lifecycle
import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(["kind"], fault) if {
	views.kind == "UnknownKind"
	kinds.is_built_in_group(kinds.group)
	kind := views.resource.kind
	count(kind) <= 64
	slips := spelling.with_one_deleted(lower(kind))
	meant := min({candidate |
		some candidate, _ in served[views.resource.apiVersion]
		count(slips & spelling.with_one_deleted(lower(candidate))) > 0
	})
	fault := sprintf("%s has no kind %s; did you mean %q?", [views.resource.apiVersion, text.show(kind), meant])
}

findings contains outcome.refused(["apiVersion"], lifecycle.why_unserved)

findings contains outcome.refused(["apiVersion"], fault) if {
	views.kind == "UnknownKind"
	kinds.is_built_in_group(kinds.group)
	not lifecycle.releases
	homes := {version: type | some version, types in served; type := types[views.resource.kind]}
	some version, type in homes
	type != "OtherBuiltIn"
	kinds.is_built_in_group(kinds.group_of(version))
	is_ours(version)
	fault := sprintf("apiVersion %s has no %s; use %s", [
		text.show(views.resource.apiVersion),
		views.resource.kind,
		version,
	])
}

served := shape.table().kinds

# Any other group may have a kind of the same name.
is_ours(version) if kinds.group == kinds.group_of(version)

is_ours(_) if lower(kinds.group) in {"app", "apps", "batch", "core", "extensions", "policy"}

is_ours(_) if regex.match(`^[vV][0-9]`, views.resource.apiVersion)

is_ours(version) if views.resource.apiVersion == kinds.group_of(version)
