# METADATA
# title: A hook must be one that Helm knows
# description: |
#   If one word of `helm.sh/hook` is unknown, Helm leaves the object out and still reports success.
# custom:
#   severity: error
#   fix: Correct the hook's name, or remove the annotation.
package fleetvet.rules.helm.unknown_hook

import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.templating.hooks
import data.fleetvet.lib.text

findings contains outcome.finding(hooks.path("helm.sh/hook"), fault, "Helm never creates the object") if {
	input.source.applied.tool == "helm"
	some word in ((hooks.words("helm.sh/hook") - hooks.events) - hooks.retired)
	fault := sprintf("%s is not a hook%s", [text.show(word), spelling.hint(word, hooks.events)])
}
