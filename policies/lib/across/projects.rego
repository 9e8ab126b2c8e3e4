# Pairs Argo CD's Applications, and the objects that they deploy, with their projects.
package fleetvet.lib.across.projects

import data.fleetvet.lib.across.targets
import data.fleetvet.lib.views

seeks contains {"kind": "AppProject", "name": views.resource.spec.project} if views.kind == "ArgoApplication"

facts contains targets.packed("Project", {"spec": views.resource.spec}) if {
	views.kind == "ArgoProject"
	not views.problems.type
}

facts contains targets.packed("Application", {
	"project": views.resource.spec.project,
	"destination": object.get(views.resource.spec, "destination", {}),
	"urls": urls,
	"generated": object.get(input.source, ["gitops", "generated"], false),
}) if {
	views.kind == "ArgoApplication"

	# The status of one that comes from a cluster says what Argo CD makes of it.
	not views.live
}

# Argo CD ignores source where sources is given.
urls := [{"path": ["spec", "sources", index, "repoURL"], "url": source.repoURL} |
	some index, source in views.resource.spec.sources
] if {
	views.resource.spec.sources[0]
} else := [{"path": ["spec", "source", "repoURL"], "url": url} | url := views.resource.spec.source.repoURL]

# The rest is evaluated across objects.

applications := [one | some one in targets.unpacked("Application"); not input.objects[one.object].borrowed]

# By name, the projects of the deployment, or else the only one of the input.
named := {name: found |
	some name in {one.name | some one in known}
	found := [one | some one in known; one.name == name]
}

known := array.concat(targets.unpacked("Project"), [object.union(json.unmarshal(fact.packed), {"object": index}) |
	some index, item in input.objects
	item.facts.relation == "unrelated"
	item.facts.count == 1
	some fact in item.facts.facts
	fact.kind == "Project"
])

# A pattern with more than stars, such as one that denies, is taken to match.
matches(pattern, value, delimiters) if {
	regex.match(`[^\w./:@*~+-]`, pattern)
} else if {
	pattern == "*"
} else if {
	glob.match(pattern, delimiters, value)
}
