# METADATA
# title: Flow schemas and priority levels must be complete
# description: |
#   A subject, a priority level and its response each have the one block that their kind or type names. Only the
#   objects named `exempt` may be exempt or come first, and `queues` and `handSize` may need at most 60 bits of
#   entropy.
# custom:
#   severity: error
#   fix: Correct the flow schema or the priority level.
package fleetvet.rules.apiserver.flow_control

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.chosen_by(subject, "kind", subjects) if some subject in views.nodes.flowcontrolSubject

findings contains fields.at_least_one(rule, ["resourceRules", "nonResourceRules"]) if {
	some rule in views.nodes.PolicyRulesWithSubjects
}

findings contains fields.required(rule, "namespaces", "unless clusterScope is true") if {
	some rule in views.nodes.ResourcePolicyRule
	not rule.value.clusterScope
}

findings contains fields.invalid(spec, ["matchingPrecedence"], fault) if {
	not views.resource.metadata.name == "exempt"
	some spec in views.nodes.FlowSchemaSpec
	spec.value.matchingPrecedence == 1
	fault := "only the schema named exempt may have precedence 1"
}

findings contains fields.invalid(spec, ["type"], "only the priority level named exempt may be Exempt") if {
	not views.resource.metadata.name == "exempt"
	some spec in views.nodes.PriorityLevelConfigurationSpec
	spec.value.type == "Exempt"
}

findings contains fields.chosen_by(spec, "type", {"Limited": "limited", "Exempt": "exempt"}) if {
	some spec in views.nodes.PriorityLevelConfigurationSpec
	spec.value.type == "Limited"
}

findings contains fields.chosen_by(response, "type", {"Queue": "queuing"}) if some response in views.nodes.LimitResponse

findings contains fields.invalid(queuing, ["handSize"], fault) if {
	some queuing in views.nodes.QueuingConfiguration
	sizes := object.union({"handSize": 8, "queues": 64}, {name: size | some name, size in queuing.value; size != 0})
	sizes.queues > 0
	is_too_large(sizes.handSize, sizes.queues)
	fault := sprintf("handSize %s is too large for %s", [text.show(sizes.handSize), text.counted(sizes.queues, "queue")])
}

subjects := {"ServiceAccount": "serviceAccount", "User": "user", "Group": "group"}

is_too_large(hand, queues) if hand > queues

# Dealing a hand takes log2(queues) bits for each queue in it. This rounds them down.
is_too_large(hand, queues) if hand * (count(format_int(queues, 2)) - 1) > 60
