# METADATA
# title: A Fleet's namespace needs the agones-sdk service account
# description: |
#   Agones' install creates it only in the namespaces under `gameservers.namespaces`. The rule applies only if
#   the input installs Agones with values that can be read, or holds the rendered install.
# related_resources:
#   - https://agones.dev/site/docs/advanced/service-accounts/
# custom:
#   severity: warning
#   fix: Add the namespace to gameservers.namespaces in Agones' Helm values.
package fleetvet.rules.across.sdk_account

import data.fleetvet.lib.across.neighbours
import data.fleetvet.lib.across.summaries
import data.fleetvet.lib.across.targets
import data.fleetvet.lib.agones.injected
import data.fleetvet.lib.k8s.derived
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

# The controller's service account shows that the rendered install is among the files.
seeks contains target if {
	views.kind == "ServiceAccount"
	views.resource.metadata.name == "agones-controller"
	some target in [{"kind": "Fleet"}, {"kind": "GameServer"}, {"kind": "ServiceAccount", "name": "agones-sdk"}]
}

seeks contains {"kind": "ServiceAccount", "name": injected.account} if is_outside_install

facts contains summaries.fleet

facts contains summaries.owner if {
	views.kind == "GameServer"
	derived.template
}

facts contains targets.packed("OutsideInstall", {}) if is_outside_install

facts contains summaries.of({}) if {
	views.kind == "ServiceAccount"
	views.resource.metadata.name in {"agones-controller", injected.account}
}

# The install's values do not list the namespace. The account may still be made by hand.
is_outside_install if {
	listed := input.settings.agones.sdkNamespaces
	pods.by_agones
	namespace := views.resource.metadata.namespace
	k8s.is_format("dns-label", namespace)
	not namespace in listed
	not views.live
	not input.source.namespace.holds_sdk_account
	derived.template
	object.get(pods.spec.value, "serviceAccountName", "") in {"", injected.account}
}

findings contains outcome.across(owner, ["metadata", "namespace"], fault, consequence) if {
	some owner in targets.unpacked("OutsideInstall")
	count({"", owner.namespace} & prepared) == 0
	fault := sprintf("the namespace %s has no service account %s, since the install's gameservers.namespaces is %s", [
		text.show(owner.namespace),
		injected.account,
		text.show(input.settings.agones.sdkNamespaces),
	])
	consequence := sprintf("the %s is admitted, then its Pod is refused", [owner.kind])
}

findings contains outcome.across(owner, ["metadata", "namespace"], fault, consequence) if {
	not input.settings.agones.sdkNamespaces
	has_install
	count(prepared) > 0
	not "" in prepared
	some index, item in input.objects
	item.facts.kind in {"Fleet", "GameServer"}
	owner := neighbours.entry(index)
	owner.namespace != ""
	not owner.namespace in prepared
	neighbours.servers_of(owner).account in {"", "agones-sdk"}
	fault := sprintf("the namespace %s has no service account agones-sdk", [text.show(owner.namespace)])
	consequence := sprintf("the %s is admitted, then its Pod is refused", [owner.kind])
}

has_install if {
	some item in input.objects
	item.facts.kind == "ServiceAccount"
	item.facts.name == "agones-controller"
}

prepared := {item.facts.namespace |
	some item in input.objects
	item.facts.kind == "ServiceAccount"
	item.facts.name == injected.account
}
