# METADATA
# title: An entry should have a value
# description: |
#   A custom resource drops a label or an annotation that has no value from its templates. A built-in kind
#   stores such a quantity as 0, and such a list item as an empty one.
# custom:
#   severity: warning
#   fix: Give a value, which may be "", or remove the entry.
package fleetvet.rules.metadata.nulls

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(problem.path, fault, consequence(problem)) if {
	some problem in views.problems["null"]
	fault := sprintf("%s has no value", [text.shorten(paths.name(problem.path))])
}

consequence(problem) := "dropped" if {
	pods.validated_later
	problem.want == "string"
	is_string(paths.last(problem.path))

	# The object's own labels and annotations keep the key, with "".
	problem.path[0] != "metadata"
} else := "stored as 0" if {
	not pods.validated_later
	problem.want == "quantity"
} else := `stored as ""` if {
	problem["in"] == "Container"
	problem.want == "string"

	# pod/agones-schema reports it there.
	not game_servers.has_template
}
