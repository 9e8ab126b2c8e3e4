# The selectors of a GameServerAllocation that are in effect.
package fleetvet.lib.agones.allocations

import data.fleetvet.lib.views

has_selectors if count(views.resource.spec.selectors) > 0

# {path, value} for each. Without `selectors` the older forms count, and a missing `required` takes any Ready server.
selectors := [selector | some selector in views.nodes.GameServerSelector; selector.path[1] == "selectors"] if {
	has_selectors
} else := views.nodes.GameServerSelector if {
	views.resource.spec.required
} else := array.concat(object.get(views.nodes, "GameServerSelector", []), [{"path": ["spec", "required"], "value": {}}])
