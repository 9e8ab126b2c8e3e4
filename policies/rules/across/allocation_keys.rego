# METADATA
# title: An allocation's counters and lists should be in its Fleet
# description: |
#   A counter or list exists only if the template declares it. A selector on another never matches, an
#   action on another is skipped, and a priority on another has no effect.
# related_resources:
#   - https://agones.dev/site/docs/guides/counters-and-lists/
# custom:
#   severity: warning
#   fix: Correct the key, or declare it in the Fleet's template.
package fleetvet.rules.across.allocation_keys

import data.fleetvet.lib.across.matching
import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text

seeks contains target if some target in summaries.sought_by_allocation

facts contains summaries.allocation

facts contains summaries.owner

findings contains finding(allocation, paths.below(selector, [field, key]), fault, "this selector never matches") if {
	some allocation in matching.local_allocations
	some selector in allocation.detail.selectors
	some field, type in types
	some key, _ in selector.value[field]
	fault := undeclared(type, key, matching.candidates(allocation, selector.value))
}

findings contains finding(allocation, ["spec", field, key], fault, "the action is skipped") if {
	some allocation in matching.local_allocations
	some field, type in types
	some key, _ in allocation.detail.spec[field]
	not is_selected_on(allocation, field, key)
	fault := undeclared(type, key, owners_for(allocation))
}

findings contains outcome.across(allocation, ["spec", "priorities", index, "key"], fault, consequence) if {
	some allocation in matching.local_allocations
	some index, priority in allocation.detail.spec.priorities
	priority.type in types
	fault := undeclared(priority.type, priority.key, owners_for(allocation))
	consequence := "the priority has no effect"
}

types := {"counters": "Counter", "lists": "List"}

# The selector has a finding for the same key.
is_selected_on(allocation, field, key) if {
	some selector in allocation.detail.selectors
	selector.value[field][key]
}

owners_for(allocation) := [owner | some owners in by_selector; some owner in owners] if {
	by_selector := [matching.candidates(allocation, selector.value) | some selector in allocation.detail.selectors]
	count(by_selector) == count(allocation.detail.selectors)
}

undeclared(type, key, owners) := fault if {
	owner := owners[0]
	declared := {name | some other in owners; some name, _ in other.servers[type]}
	not key in declared
	fault := sprintf("%s %s is not declared in %s %s%s", [
		lower(type),
		text.show(key),
		owner.kind,
		text.show(owner.name),
		neighbours.hint(key, declared),
	])
}

finding(allocation, path, fault, consequence) := object.union(
	outcome.across(allocation, path, fault, consequence),
	{"key": true},
)
