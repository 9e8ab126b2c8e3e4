# METADATA
# title: A value that Agones replaces has no effect
# description: |
#   Agones sets `container` when there is only one, and gives each GameServer the `scheduling` of its
#   Fleet or set. It reads a 0 in a health timing or an SDK port as "use the default", and ignores
#   `hostPort` under portPolicy None.
# related_resources:
#   - https://agones.dev/site/docs/reference/gameserver/
# custom:
#   severity: warning
#   fix: Remove the field, or write the value that you mean.
package fleetvet.rules.agones.overwritten

import data.fleetvet.lib.agones.mutation
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains replaced(paths.below(spec, ["container"]), written, sole.name, "the only container") if {
	some spec in views.nodes.GameServerSpec
	count(spec.value.template.spec.containers) == 1
	sole := spec.value.template.spec.containers[0]
	written := spec.value.container
	not "" in {written, sole.name}
}

findings contains replaced(paths.below(template, ["spec", "scheduling"]), written, owners, reason) if {
	some template in views.nodes.GameServerTemplate
	written := template.value.spec.scheduling
	owners := object.get(views.resource.spec, "scheduling", "Packed")
	{written, owners} == {"Packed", "Distributed"}
	reason := sprintf("the %s's spec.scheduling", [views.kind])
}

findings contains replaced(problem.path, problem.value, stored, "the default") if {
	some problem in views.problems.range
	problem["in"] in {"GameServerSpec", "Health", "SdkServer"}
	mutation.passes(problem)
	not is_unused(problem)
	stored := defaults[paths.last(problem.path)]
}

findings contains outcome.finding(paths.below(port, ["hostPort"]), fault, "left out of the Pod") if {
	some port in views.nodes.GameServerPort
	port.value.portPolicy == "None"
	port.value.hostPort > 0
	fault := sprintf("hostPort %s is set under portPolicy None", [text.show(port.value.hostPort)])
}

defaults := {
	"failureThreshold": 3,
	"grpcPort": 9357,
	"httpPort": 9358,
	"immutableReplicas": 1,
	"initialDelaySeconds": 5,
	"periodSeconds": 5,
}

is_unused(problem) if {
	problem["in"] == "Health"
	mutation.health_is_disabled
}

replaced(path, written, stored, reason) := outcome.finding(path, fault, consequence) if {
	written != stored
	fault := sprintf("%s %s gives way to %s", [paths.last(path), text.show(written), reason])
	consequence := sprintf("the GameServer gets %s", [text.show(stored)])
}
