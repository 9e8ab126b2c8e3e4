# METADATA
# title: A Service's selector should match the Pods that it almost selects
# description: |
#   A Service selects by the labels of Pods. Those of a GameServer or a Deployment are not passed on to its Pods, and
#   nor is `agones.dev/fleet`. The rule reports a Service that selects no Pod that is given, but matches those outer
#   labels, or matches Pods of its own directory or build but for their namespace or for one label.
# custom:
#   severity: warning
#   fix: Put the labels in the Pod template's own metadata, or correct the selector.
package fleetvet.rules.references.service_selector

import data.fleetvet.lib.across.near_miss
import data.fleetvet.lib.across.selection
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if {
	selection.service
	some target in selection.seeks
}

facts contains selection.service

facts contains fact if some fact in targets.workload_facts

findings contains object.union(outcome.across(service, ["spec", "selector"], fault, consequence), via) if {
	some service in selection.services
	selection.selected(service) == []
	[workload, fault] := [[one, missed(service, one)] | some one in neighbours_of(service); targets.is_certain(one)][0]
	consequence := "admitted, but the Service has no endpoints"
	via := targets.via(workload, ["metadata", "name"], sprintf("where the %s is defined", [workload.kind]))
}

neighbours_of(service) := array.concat(
	[one |
		some place in targets.places(service)
		some one in selection.candidates(place, service)
	],
	[one | some kind in targets.workload_kinds; some one in targets.beside(service, kind)],
)

missed(service, workload) := sprintf("%s is a label of %s, but not of the Pods", [label, holder(workload)]) if {
	targets.may_share(service.namespace, workload.namespace)
	selection.has_all(object.union(workload.labels, workload.outer), service.labels)
	label := pair(service, differing(service, workload)[0])
} else := sprintf("the Pods of %s are in the namespace %s, not in %s", [title(workload), there, here]) if {
	selection.has_all(workload.labels, service.labels)
	workload.directory == service.directory
	not contains(concat("", [workload.namespace, service.namespace]), "$")
	[there, here] := [text.show(workload.namespace), text.show(service.namespace)]
} else := sprintf("the Pods of %s have %s, not %s", [title(workload), pair(workload, key), pair(service, key)]) if {
	targets.may_share(service.namespace, workload.namespace)
	[key] := differing(service, workload)
	near_miss.is_slip(service.labels[key], workload.labels[key])
} else := sprintf("the Pods of %s have %s, not %s", [title(workload), pair(workload, other), pair(service, key)]) if {
	key := sole_absent(service, workload)
	other := min({one | some one, value in workload.labels; value == service.labels[key]; not service.labels[one]})
} else := sprintf("the Pods of %s have all its labels but %s", [title(workload), pair(service, key)]) if {
	service.scope != ""
	count(service.labels) > 1
	key := sole_absent(service, workload)
}

# Only a conventional label counts. Others, such as a database's role, may be set at run time.
sole_absent(service, workload) := key if {
	targets.may_share(service.namespace, workload.namespace)
	workload.directory == service.directory
	[key] := differing(service, workload)
	not workload.labels[key]
	regex.match(`^(app|chart|component|heritage|k8s-app|name|release|helm\.sh/chart|app\.kubernetes\.io/.*)$`, key)
}

differing(service, workload) := [key | some key, value in service.labels; not workload.labels[key] == value]

pair(owner, key) := text.show(concat("=", [key, owner.labels[key]]))

title(workload) := sprintf("%s %s", [workload.kind, text.show(workload.name)])

holder(workload) := concat(" ", ["the GameServers of", title(workload)]) if {
	workload.kind in {"Fleet", "GameServerSet"}
} else := title(workload)
