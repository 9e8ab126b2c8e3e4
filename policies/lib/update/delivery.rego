# Whether a changed manifest reaches the cluster as an update of the stored object.
package fleetvet.lib.update.delivery

import data.fleetvet.lib.views

annotations := views.resource.metadata.annotations

# The tool deletes the object and creates it again, at once or when the update is refused.
is_recreated if input.source.applied.forced

is_recreated if "enabled" in flux_settings("force")

# Replace=true alone is kubectl replace, which is an update like any other.
is_recreated if "Force=true" in words("argocd.argoproj.io/sync-options")

is_recreated if annotations["kapp.k14s.io/update-strategy"] in {"fallback-on-replace", "always-replace"}

is_recreated if annotations["kapp.k14s.io/versioned"]

is_recreated if is_renewed_hook

# A finished Job with this field is gone before the next apply.
is_recreated if {
	views.kind == "Job"
	views.resource.spec.ttlSecondsAfterFinished
	is_created_to_expire
}

# A KUDO plan may delete what an earlier step has applied.
is_recreated if {
	input.source.in_steps
	views.kind in {"Job", "Pod"}
}

is_hook if annotations["helm.sh/hook"]

is_hook if annotations["argocd.argoproj.io/hook"]

# Helm and Argo CD create a hook anew each time, unless its policy deletes it only when it fails.
is_renewed_hook if {
	is_hook
	policies := words("argocd.argoproj.io/hook-delete-policy") | words("helm.sh/hook-delete-policy")
	not policies in {{"HookFailed"}, {"hook-failed"}}
}

is_created_to_expire if not input.update

is_created_to_expire if input.update.old.spec.ttlSecondsAfterFinished

# The tool creates the object once, and leaves it alone afterwards.
is_left_alone if count(flux_settings("ssa") & {"ifnotpresent", "ignore"}) > 0

is_left_alone if "disabled" in flux_settings("reconcile")

is_left_alone if annotations["kapp.k14s.io/update-strategy"] == "skip"

is_left_alone if input.source.chart_crd

is_updated if {
	not is_recreated
	not is_left_alone
}

# Forcing takes effect only when an update is refused, so one that is accepted stays an update.
is_updated_if_accepted if {
	not is_left_alone
	not is_renewed_hook
	not annotations["kapp.k14s.io/versioned"]
	not annotations["kapp.k14s.io/update-strategy"] == "always-replace"
	count({"Force=true", "Replace=true"} - words("argocd.argoproj.io/sync-options")) > 0
}

# Flux reads its settings from annotations and labels, in any letter case.
flux_settings(name) := {lower(value) |
	some place in ["annotations", "labels"]
	value := views.resource.metadata[place][concat("/", ["kustomize.toolkit.fluxcd.io", name])]
}

words(key) := {trim_space(word) | some word in split(annotations[key], ",")}
