# METADATA
# title: An Application should lie in Argo CD's namespace
# description: |
#   Argo CD reads Applications only there, unless it is set up for others and the project lists them under
#   `sourceNamespaces`. The rule takes the project's namespace for Argo CD's. In the default project it reports an
#   Application that is alone outside the namespace of all those beside it.
# custom:
#   severity: warning
#   fix: Put Argo CD's namespace in metadata.namespace, and that of the workload in spec.destination.namespace.
package fleetvet.rules.argo.own_namespace

import data.fleetvet.lib.across.projects
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if some target in projects.seeks

facts contains fact if some fact in projects.facts

findings contains outcome.across(app, ["metadata", "namespace"], fault, "admitted, but Argo CD never reads it") if {
	some app in placed
	[home, holder] := home_of(app)
	fault := sprintf("the Application is in the namespace %s, and %s in %s", [
		text.show(app.namespace),
		holder,
		text.show(home),
	])
}

# A set makes its Applications in its own namespace, whatever the template says.
placed := [app | some app in projects.applications; regex.match(`^[-a-z0-9]+$`, app.namespace); not app.generated]

home_of(app) := [projects.named[app.project][0].namespace, "its project"] if {
	every project in projects.named[app.project] {
		not project.namespace in {app.namespace, ""}
		not project.spec.sourceNamespaces[0]
	}
}

home_of(app) := [others[0], "all those beside it"] if {
	app.project == "default"
	not projects.named["default"]
	count(distinct_in[app.directory]) == 2
	beside := namespaces_in[app.directory]
	others := [one | some one in beside; one != app.namespace]
	count(others) == count(beside) - 1
	count(others) >= 2
}

namespaces_in := {directory: found |
	some directory in {app.directory | some app in placed}
	found := [app.namespace | some app in placed; app.directory == directory]
}

distinct_in := {directory: {one | some one in found} | some directory, found in namespaces_in}
