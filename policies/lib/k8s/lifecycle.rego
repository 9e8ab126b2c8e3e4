# Whether the target serves the object's apiVersion. Nothing is said of an object that a cluster has decoded.
package fleetvet.lib.k8s.lifecycle

import data.fleetvet.lib.k8s.apis
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

api_version := views.resource.apiVersion

kind := views.resource.kind

subject := sprintf("%s %s", [api_version, kind])

# {introduced, deprecated, removed} of an alpha or beta kind.
releases := {"introduced": life[0], "deprecated": life[1], "removed": life[2]} if {
	life := apis.prerelease[api_version][kind]
}

first_release := apis.added[api_version][kind]

first_release := releases.introduced

# Says why no cluster of the target's release serves the kind.
why_unserved := sprintf("%s was removed in Kubernetes 1.%d%s", [subject, releases.removed, advice]) if {
	releases.removed <= versions.kubernetes
	not pods.was_decoded
} else := sprintf("%s is new in Kubernetes 1.%d, and the target is 1.%d%s", [
	subject,
	first_release,
	versions.kubernetes,
	advice,
]) if {
	first_release > versions.kubernetes
	not pods.was_decoded
}

# Names what to use instead, for the end of a message. That is never an older version.
default advice := ""

advice := sprintf("; use %s", [max(successors)]) if {
	count(successors) > 0
} else := "; use Pod Security admission" if {
	kind == "PodSecurityPolicy"
} else := sprintf("; use %s, if the cluster enables it", [max(previews)]) if {
	count(previews) > 0
}

successors contains version if {
	some version, served in apis.stable
	kind in served
	is_related(version)
	is_newer(version)
	object.get(apis.added, [version, kind], 0) <= versions.kubernetes
}

# The later alpha and beta versions that the target can serve.
previews contains version if {
	some version, lives in apis.prerelease
	is_related(version)
	is_newer(version)
	lives[kind][0] <= versions.kubernetes
	versions.kubernetes < lives[kind][2]
}

is_related(version) if kinds.group_of(version) == kinds.group

# Its kinds moved to other groups.
is_related(_) if kinds.group == "extensions"

is_newer(version) if age(version) > age(api_version)

# Sorts v1alpha2 before v1beta1, and that before v1 and v2alpha1.
age(version) := regex.replace(regex.replace(version, `^.*/`, ""), `^(v[0-9]+)$`, "${1}stable")
