# Finds the Pods that a selector which matches none was probably meant for.
package fleetvet.lib.across.near_selection

import data.fleetvet.lib.across.near_miss
import data.fleetvet.lib.across.opaque
import data.fleetvet.lib.across.selection
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

# What a rule adds to its seeks, for an object that selects.
seeks := selection.seeks | {opaque.sought}

facts contains fact if some fact in targets.workload_facts

facts contains opaque.fact

# Undefined if the selector matches some Pod, or nearly matches none.
finding(selector, consequence) := object.union(found, via) if {
	selection.selected(selector) == []
	[workload, fault] := [[one, missed(selector, one)] | some one in neighbours_of(selector); targets.is_certain(one)][0]
	found := outcome.across(selector, ["spec", "selector"], fault, consequence)
	via := targets.via(workload, ["metadata", "name"], sprintf("where the %s is defined", [workload.kind]))
}

neighbours_of(selector) := array.concat(
	[one |
		some place in targets.places(selector)
		some one in selection.candidates(place, selector)
	],
	[one | some kind in targets.workload_kinds; some one in targets.beside(selector, kind)],
)

missed(selector, workload) := sprintf("%s is a label of %s, but not of the Pods", [label, holder(workload)]) if {
	targets.may_share(selector.namespace, workload.namespace)
	selection.has_all(object.union(workload.labels, workload.outer), selector.labels)
	label := pair(selector, differing(selector, workload)[0])
} else := sprintf("the Pods of %s are in the namespace %s, not in %s", [title(workload), there, here]) if {
	selection.has_all(workload.labels, selector.labels)
	workload.directory == selector.directory
	not contains(concat("", [workload.namespace, selector.namespace]), "$")
	[there, here] := [text.show(workload.namespace), text.show(selector.namespace)]
} else := sprintf("the Pods of %s have %s, not %s", [title(workload), pair(workload, key), pair(selector, key)]) if {
	targets.may_share(selector.namespace, workload.namespace)
	[key] := differing(selector, workload)
	near_miss.is_slip(selector.labels[key], workload.labels[key])
} else := sprintf("the Pods of %s have %s, not %s", [title(workload), pair(workload, other), pair(selector, key)]) if {
	key := sole_absent(selector, workload)
	other := min({one | some one, value in workload.labels; value == selector.labels[key]; not selector.labels[one]})
} else := sprintf("the Pods of %s have all its labels but %s", [title(workload), pair(selector, key)]) if {
	selector.scope != ""
	count(selector.labels) > 1
	key := sole_absent(selector, workload)
} else := sprintf("the Pods of %s have %s, not %s", [title(workload), pair(workload, key), pair(selector, key)]) if {
	# No other Pod of the build is left for it, and these have no other selector.
	opaque.is_closed(selector)
	[only] := [one | some kind in targets.workload_kinds; some one in targets.beside(selector, kind)]
	only.object == workload.object
	not workload.object in selection.taken[selector.kind]
	not workload.relabels
	key := differing(selector, workload)[0]
}

sole_absent(selector, workload) := key if {
	targets.may_share(selector.namespace, workload.namespace)
	workload.directory == selector.directory
	[key] := differing(selector, workload)
	not workload.labels[key]
	is_fixed(workload, key)
}

is_fixed(_, key) if {
	regex.match(`^(app|chart|component|heritage|k8s-app|name|release|helm\.sh/chart|app\.kubernetes\.io/.*)$`, key)
}

# Any other label, such as a database's role, may be set at run time: by an operator, or by a Pod that has rights.
is_fixed(workload, key) if {
	opaque.is_closed(workload)
	not workload.relabels
	not contains(key, "/")
}

differing(selector, workload) := [key | some key, value in selector.labels; not workload.labels[key] == value]

pair(owner, key) := text.show(concat("=", [key, owner.labels[key]]))

title(workload) := sprintf("%s %s", [workload.kind, text.show(workload.name)])

holder(workload) := concat(" ", ["the GameServers of", title(workload)]) if {
	workload.kind in {"Fleet", "GameServerSet"}
} else := title(workload)
