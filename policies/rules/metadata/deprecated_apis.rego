# METADATA
# title: An API version should be one that lasts
# description: |
#   Reports an API version that the target's Kubernetes has deprecated, and an alpha or beta version that a
#   cluster serves only if it was started with it.
# related_resources:
#   - https://kubernetes.io/docs/reference/using-api/deprecation-guide/
# custom:
#   severity: warning
#   fix: Move to the stable version, or switch this rule off if the cluster enables this one.
package fleetvet.rules.metadata.deprecated_apis

import data.fleetvet.lib.k8s.apis
import data.fleetvet.lib.k8s.lifecycle
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.finding(["apiVersion"], concat("", [fault, lifecycle.advice]), consequence) if {
	views.kind == "UnknownKind"
	releases := lifecycle.releases
	not lifecycle.why_unserved
	not pods.was_decoded
	fault := sprintf("%s %s", [lifecycle.subject, state(releases)])
	consequence := effect(releases)
}

findings contains outcome.finding(["kind"], fault, "admitted with a warning") if {
	views.resource.kind == "Endpoints"
	views.resource.apiVersion == "v1"
	versions.endpoints_are_deprecated
	not pods.was_decoded
	fault := "v1 Endpoints is deprecated since Kubernetes 1.33; use discovery.k8s.io/v1 EndpointSlice"
}

state(releases) := sprintf("is deprecated since Kubernetes 1.%d", [releases.deprecated]) if {
	releases.deprecated <= versions.kubernetes
} else := "is not stable"

effect(releases) := sprintf("refused from 1.%d on", [releases.removed]) if {
	lifecycle.api_version in apis.on_by_default
} else := "refused on apply, unless the cluster enables it"
