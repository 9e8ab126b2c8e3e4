# METADATA
# title: An edit should take effect
# description: |
#   With `--base`, these edits are accepted and change nothing that runs. Agones makes a GameServer's Pod once. A
#   Service stays headless when `clusterIP: None` is removed. A Pod template keeps its service account when the field is
#   removed, because the API server has stored it under `serviceAccountName` and `serviceAccount`.
# custom:
#   severity: warning
#   fix: Give the object a new name, or have it deleted before the change is applied.
package fleetvet.rules.update.no_effect

import data.fleetvet.lib.agones.game_servers
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.update.changes
import data.fleetvet.lib.update.delivery
import data.fleetvet.lib.update.services
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(found[0].path, fault, consequence), {"fix": fix}) if {
	input.update
	views.kind == "GameServer"
	delivery.is_updated_if_accepted

	# A development server has no Pod.
	not game_servers.dev_address
	found := changes.at(["spec"])
	found != []
	fault := sprintf("%s, but Agones reads a GameServer's spec only to start it", [changes.described(found)])
	fix := "Give the GameServer a new name, or use a Fleet, which replaces its servers."
	consequence := "the running server stays as it is"
}

findings contains outcome.finding(["spec", "clusterIP"], fault, "the Service stays headless") if {
	input.update
	services.drops_none
	delivery.is_updated_if_accepted
	input.update.new.spec.type == "ClusterIP"
	fault := "clusterIP: None is removed, but a Service keeps its address"
}

findings contains object.union(outcome.finding(path, fault, consequence), {"fix": fix}) if {
	input.update
	views.kind in {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "CronJob"}
	delivery.is_updated_if_accepted
	some pod in views.nodes.PodSpec
	kept := object.get(input.update.new, pod.path, {}).serviceAccountName
	written := [name | some key in ["serviceAccountName", "serviceAccount"]; name := pod.value[key]; name != ""]
	wanted := array.concat(written, ["default"])[0]
	kept != wanted
	fault := sprintf(
		"the service account is meant to become %s, but the stored object names the old one in two fields",
		[text.show(wanted)],
	)
	consequence := sprintf("the Pods still run as %s", [text.show(kept)])
	fix := sprintf("Write serviceAccountName: %s.", [wanted])
	path := paths.below(pod, ["serviceAccountName"])
}
