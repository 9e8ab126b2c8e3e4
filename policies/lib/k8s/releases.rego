# Which releases of Kubernetes have a field that the scan lists under problems.recent.
package fleetvet.lib.k8s.releases

import data.fleetvet.lib.paths

# The first release that no longer has the field.
withdrawn := {"PodSpec": {"workloadRef": 36}}

# Says why a release of Kubernetes does not have the field. Undefined if it has it.
why_absent(problem, minor) := sprintf("%s is new in Kubernetes %s", [paths.name(problem.path), problem.since]) if {
	to_number(trim_prefix(problem.since, "1.")) > minor
} else := sprintf("%s was removed in Kubernetes 1.%d", [paths.name(problem.path), removal]) if {
	removal := withdrawn[problem["in"]][paths.last(problem.path)]
	removal <= minor
}
