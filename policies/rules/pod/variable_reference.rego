# METADATA
# title: A $(VARIABLE) should be defined before it is used
# description: |
#   The kubelet expands `$(NAME)` in a variable from those that stand before it, and in `command` and `args` from all
#   of them. It leaves any other as it is. The rule reads upper-case names, and is silent in a container with `envFrom`.
# custom:
#   severity: warning
#   fix: Correct the name, define it earlier, or write $$(NAME) if the text is meant.
package fleetvet.rules.pod.variable_reference

import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.spelling
import data.fleetvet.lib.views

findings contains finding(paths.below(variable, ["value"]), name, container) if {
	some variable in views.nodes.EnvVar
	regex.match(`\$\([A-Z]`, variable.value.value)
	container := object.get(views.resource, paths.parent(paths.parent(variable.path)), {})
	some name in undefined(variable.value.value, array.slice(container.env, 0, paths.last(variable.path)))
}

findings contains finding(paths.below(container, [field, index]), name, container.value) if {
	some container in views.nodes.Container
	some field in ["command", "args"]
	some index, word in container.value[field]
	regex.match(`\$\([A-Z]`, word)
	some name in undefined(word, object.get(container.value, "env", []))
}

# "$$" is an escaped dollar sign.
undefined(value, variables) := {name |
	some [_, name] in regex.find_all_string_submatch_n(`\$\$|\$\(([A-Z][A-Z0-9_]+)\)`, value, -1)
	name != ""
	not name in {variable.name | some variable in variables}
	not regex.match(added_later, name)
}

# The kubelet adds variables for each Service. Agones and the clouds' identity webhooks add theirs to the Pod.
added_later := `_SERVICE_(HOST|PORT)|_PORT_\d+_(TCP|UDP)|^(KUBERNETES_PORT$|AGONES_SDK_|AWS_|AZURE_)`

finding(path, name, container) := outcome.finding(path, fault(name, names), "the container gets that text") if {
	count(object.get(container, "envFrom", [])) == 0
	derived.template
	not views.problems.type
	names := {variable.name | some variable in container.env}
}

fault(name, names) := sprintf("$(%s) is used before it is defined", [name]) if {
	name in names
} else := sprintf("$(%s) is not defined%s", [name, spelling.hint(name, names)])
