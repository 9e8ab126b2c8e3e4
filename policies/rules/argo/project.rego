# METADATA
# title: A project should allow what its Applications deploy
# description: |
#   Argo CD syncs nothing of an Application whose repository or destination its project does not list, or that holds
#   an object of a kind or in a namespace that the project does not allow. A project allows no cluster-scoped kind
#   unless it lists it. The rule does not see global projects, or repositories that are registered for one project.
# custom:
#   severity: warning
#   fix: Allow it in the AppProject, or use another project.
package fleetvet.rules.argo.project

import data.fleetvet.lib.across.projects
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

seeks contains target if some target in projects.seeks

seeks contains {"kind": "AppProject", "name": input.source.applied.project, "optional": true}

facts contains fact if some fact in projects.facts

facts contains targets.packed("Synced", {
	"project": input.source.applied.project,
	"destination": object.get(input.source.applied, "namespace", ""),
	"group": kinds.group,
	"scopes": scopes,
}) if {
	input.source.role == "object"
}

# The scope of a custom resource is not known here.
default scopes := ["cluster", "namespace"]

scopes := ["cluster"] if {
	kinds.is_cluster_wide
} else := ["namespace"] if {
	kinds.is_built_in_group(kinds.group)
	kinds.is_stored
}

findings contains refused(app, source.path, "the repository", source.url, "sourceRepos") if {
	some app in projects.applications
	some source in app.urls
	every project in projects.named[app.project] {
		not allows_source(project, source.url)
	}
}

findings contains refused(app, ["spec", "destination", field], noun, value, "destinations") if {
	some app in projects.applications
	app.destination.namespace != ""
	every project in projects.named[app.project] {
		not allows_namespace(destinations_for(project, app.destination), app.destination.namespace)
	}
	[field, noun] := blamed(app)
	value := app.destination[field]
}

# Each is reported at the first such object of an Application.
findings contains refused(one, ["kind"], "the kind", one.kind, list) if {
	some [scope, group, kind] in {[each.scope, each.group, each.kind] | some each in synced}
	one := [other | some other in synced; other.scope == scope; other.group == group; other.kind == kind][0]
	every project in projects.named[one.project] {
		not allows_kind(project, one)
	}
	list := concat("", [one.scopes[0], "ResourceWhitelist"])
}

findings contains refused(one, ["metadata", "namespace"], "the namespace", one.namespace, "destinations") if {
	some [scope, namespace] in {[each.scope, each.namespace] | some each in namespaced; each.namespace != ""}
	one := [other | some other in namespaced; other.scope == scope; other.namespace == namespace][0]
	namespace != one.destination
	every project in projects.named[one.project] {
		not allows_namespace(object.get(project.spec, "destinations", []), one.namespace)
	}
}

synced := [one | some one in targets.unpacked("Synced"); not input.objects[one.object].borrowed]

namespaced := [one | some one in synced; one.scopes == ["namespace"]]

refused(one, path, noun, value, field) := object.union(outcome.across(one, path, fault, consequence), via) if {
	not regex.match(`[${]`, value)
	fault := sprintf("the project %s does not allow %s %s", [text.show(one.project), noun, text.show(value)])
	via := targets.via(projects.named[one.project][0], ["spec", field], "where the project says what it allows")
	consequence := "Argo CD syncs nothing of the Application"
}

blamed(app) := ["namespace", "the namespace"] if {
	destinations_for(projects.named[app.project][0], app.destination) != []
} else := ["server", "the cluster"] if {
	app.destination.server
} else := ["name", "the cluster"]

allows_source(project, url) if {
	some pattern in project.spec.sourceRepos
	projects.matches(normalized(pattern), normalized(url), ["/"])
}

# Argo CD compares URLs in lower case, without ".git", and in one form for SSH.
normalized(url) := trim_prefix(regex.replace(trim_suffix(lower(url), ".git"), `^([^/:]*@[^/:]*):`, "$1/"), "ssh://")

destinations_for(project, destination) := [entry |
	some entry in project.spec.destinations
	may_be_cluster(entry, destination)
]

may_be_cluster(entry, destination) if {
	some field in ["name", "server"]
	entry[field] != ""
	fits(entry[field], object.get(destination, field, ""))
}

# Only Argo CD knows the name of a server, and the server of a name.
fits(_, "")

fits(pattern, value) if projects.matches(pattern, value, null)

allows_namespace(entries, namespace) if {
	some entry in entries
	projects.matches(entry.namespace, namespace, null)
}

allows_kind(project, one) if {
	some scope in one.scopes
	unlisted := {"cluster": [], "namespace": [{"group": "*", "kind": "*"}]}[scope]
	lists(object.get(project.spec, concat("", [scope, "ResourceWhitelist"]), unlisted), one)
	not lists([entry | some entry in project.spec[concat("", [scope, "ResourceBlacklist"])]; not entry.name], one)
}

lists(entries, one) if {
	some entry in entries
	projects.matches(object.get(entry, "group", ""), one.group, null)
	projects.matches(entry.kind, one.kind, null)
}
