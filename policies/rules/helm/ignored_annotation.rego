# METADATA
# title: Helm's annotations should have values that it acts on
# description: |
#   Helm takes a hook weight that is no integer as 0, and ignores an unknown delete or resource policy. It skips
#   an object with one of Helm 2's hooks, `crd-install` and `test-failure`.
# custom:
#   severity: warning
#   fix: Correct the annotation's value.
package fleetvet.rules.helm.ignored_annotation

import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.templating.hooks
import data.fleetvet.lib.text

findings contains object.union(outcome.finding(hooks.path("helm.sh/hook"), fault, "Helm skips the object"), advice) if {
	input.source.applied.tool == "helm"
	some word in (hooks.words("helm.sh/hook") & hooks.retired)
	fault := sprintf("%s was a hook only in Helm 2", [word])
	advice := {"fix": "Move a CRD to crds/, and write a test as one that must succeed."}
}

findings contains outcome.finding(hooks.path("helm.sh/hook-weight"), fault, "Helm takes it as 0") if {
	input.source.applied.tool == "helm"
	hooks.annotations["helm.sh/hook"]
	weight := hooks.annotations["helm.sh/hook-weight"]
	not regex.match(`^([-+]?[0-9]+)?$`, weight)
	fault := sprintf("the weight %s is not an integer", [text.show(weight)])
}

findings contains outcome.finding(hooks.path(key), fault, "Helm ignores it") if {
	input.source.applied.tool == "helm"
	hooks.annotations["helm.sh/hook"]
	some key, known in policies
	some word in ((hooks.words(key) - known) - {""})
	fault := sprintf("%s is not a policy%s", [text.show(word), spelling.hint(word, known)])
}

# Any other word is a way to say "delete", so only a near miss counts.
findings contains outcome.finding(hooks.path("helm.sh/resource-policy"), fault, "Helm deletes the object") if {
	input.source.applied.tool == "helm"
	word := lower(trim_space(hooks.annotations["helm.sh/resource-policy"]))
	word != "keep"
	hint := spelling.hint(word, {"keep"})
	hint != ""
	fault := sprintf("%s is not a policy%s", [text.show(word), hint])
}

policies := {
	"helm.sh/hook-delete-policy": {"before-hook-creation", "hook-failed", "hook-succeeded"},
	"helm.sh/hook-output-log-policy": {"hook-failed", "hook-succeeded"},
}
