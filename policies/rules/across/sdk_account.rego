# METADATA
# title: A Fleet's namespace needs the agones-sdk service account
# description: |
#   Agones' install creates it only in the namespaces under `gameservers.namespaces`. The rule speaks
#   only if the rendered install is among the files, since nothing else shows which those are.
# related_resources:
#   - https://agones.dev/site/docs/advanced/service-accounts/
# custom:
#   severity: warning
#   fix: Add the namespace to gameservers.namespaces in Agones' Helm values.
package fleetvet.rules.across.sdk_account

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

# The controller's service account shows that the rendered install is among the files.
seeks contains target if {
	views.kind == "ServiceAccount"
	views.resource.metadata.name == "agones-controller"
	some target in [{"kind": "Fleet"}, {"kind": "ServiceAccount", "name": "agones-sdk"}]
}

facts contains summaries.fleet

facts contains summaries.of({}) if {
	views.kind == "ServiceAccount"
	views.resource.metadata.name in {"agones-controller", "agones-sdk"}
}

findings contains outcome.across(fleet, ["metadata", "namespace"], fault, consequence) if {
	has_install
	count(prepared) > 0
	not "" in prepared
	some fleet in neighbours.fleets
	fleet.namespace != ""
	not fleet.namespace in prepared
	neighbours.servers_of(fleet).account in {"", "agones-sdk"}
	fault := sprintf("the namespace %s has no service account agones-sdk", [text.show(fleet.namespace)])
	consequence := "the Fleet is admitted, then its Pod is refused"
}

has_install if {
	some item in input.objects
	item.facts.kind == "ServiceAccount"
	item.facts.name == "agones-controller"
}

prepared := {item.facts.namespace |
	some item in input.objects
	item.facts.kind == "ServiceAccount"
	item.facts.name == "agones-sdk"
}
