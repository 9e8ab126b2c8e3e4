# METADATA
# title: Required fields must be given
# description: |
#   A null counts as missing, and so does an empty string.
# custom:
#   severity: error
#   fix: Add the field.
package fleetvet.rules.schema.required

import data.fleetvet.lib.agones.mutation
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains mutation.missing(problem, fault) if {
	some problem in views.problems.required
	fault := sprintf("%s is required", [paths.name(problem.path)])
}
