# METADATA
# title: Required fields must be given
# description: |
#   A null counts as missing, and so does an empty string, unless Flux's or Argo CD's CRD takes one.
# custom:
#   severity: error
#   fix: Add the field.
package fleetvet.rules.schema.required

import data.fleetvet.lib.agones.mutation
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.paths
import data.fleetvet.lib.views

findings contains mutation.missing(problem, fault) if {
	some problem in views.problems.required
	not may_be_empty(problem)
	fault := sprintf("%s is required", [paths.name(problem.path)])
}

# A CRD asks only that the key is there, as for the core group in an AppProject.
may_be_empty(problem) if {
	problem.value == ""
	kinds.is_gitops
	field := shape.table().types[problem["in"]].fields[paths.last(problem.path)]
	count({"enum", "pattern"} & object.keys(field)) == 0
}
