# METADATA
# title: Finalizers must be legal
# description: |
#   A finalizer has the form of a label key. On a Pod and the other core kinds it needs a domain, unless it
#   is one of Kubernetes' own three. Controllers copy the finalizers of a Pod template to each Pod.
# custom:
#   severity: error
#   fix: Write the finalizer as example.com/name.
#   partial: true
package fleetvet.rules.metadata.finalizers

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.refusal
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.refused(paths.below(metadata, ["finalizers", i]), why_not(finalizer, needs_domain)) if {
	kinds.is_stored
	some metadata in views.nodes.ObjectMeta
	some i, finalizer in metadata.value.finalizers
	metadata.path == ["metadata"]
}

findings contains refusal.of_pod(paths.below(template, ["metadata", "finalizers", i]), why_not(finalizer, true)) if {
	some template in pods.templates
	some i, finalizer in template.value.metadata.finalizers
	template.path != []
}

findings contains outcome.refused(["metadata", "finalizers"], "orphan excludes foregroundDeletion") if {
	"orphan" in views.resource.metadata.finalizers
	"foregroundDeletion" in views.resource.metadata.finalizers
	kinds.is_stored
}

findings contains outcome.refused(paths.below(spec, ["finalizers", i]), why_not(finalizer, true)) if {
	some spec in views.nodes.NamespaceSpec
	some i, finalizer in spec.value.finalizers
}

default needs_domain := false

needs_domain if kinds.group in {"", "apps", "batch"}

why_not(finalizer, with_domain) := formats.fault("finalizer", "qualified-name", finalizer) if {
	not k8s.is_format("qualified-name", finalizer)
} else := sprintf("finalizer %s needs a domain, as in example.com/%s", [text.show(finalizer), finalizer]) if {
	with_domain
	not contains(finalizer, "/")
	not finalizer in {"kubernetes", "orphan", "foregroundDeletion"}
}
