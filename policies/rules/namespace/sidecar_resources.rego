# METADATA
# title: Agones' sidecar should have the resources that its namespace demands
# description: |
#   A stock install gives the sidecar a CPU request of 30m and nothing else, and a template cannot change that. A quota
#   on memory or on limits then refuses every Pod, as does a LimitRange with a higher minimum. fleetvet reads
#   `agones.image.sdk` where the input installs Agones. If it is set outside the input, switch this rule off.
# related_resources:
#   - https://agones.dev/site/docs/installation/install-agones/helm/
# custom:
#   severity: warning
#   fix: Set the resources under agones.image.sdk in Agones' Helm values, or let a LimitRange's defaults fill them in.
package fleetvet.rules.namespace.sidecar_resources

import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.k8s.limit_ranges
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.quotas
import data.fleetvet.lib.outcome

findings contains of_sidecar(one) if {
	input.source.namespace.limit_ranges
	pods.by_agones
	admitted.is_pending
	some one in limit_ranges.faults
	one.container.injected
}

findings contains of_sidecar(one) if {
	input.source.namespace.quotas
	pods.by_agones
	admitted.is_pending
	some one in quotas.faults
	one.container.injected
}

of_sidecar(one) := outcome.finding(["metadata", "namespace"], fault, admitted.consequence) if {
	fault := concat(" ", ["the sidecar that Agones adds", one.fault])
}
