# METADATA
# title: A workload should fit its namespace's ResourceQuota
# description: |
#   The rule multiplies the derived Pod by the replicas, and reports a workload that exceeds a quota by itself.
#   `across/quota` adds up the Fleets under a quota that is in the input.
# custom:
#   severity: warning
#   fix: Lower replicas or the resources, or raise the quota.
package fleetvet.rules.namespace.quota_size

import data.fleetvet.lib.k8s.admitted
import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.k8s.quotas
import data.fleetvet.lib.k8s.resources
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains excess(need, hard, fault) if {
	input.source.namespace.quotas
	admitted.is_pending
	some quota in quotas.matching
	not is_added_up_elsewhere(quota)
	some key, written in quota.hard
	[need, hard] := [of_one_pod(key), resources.milli(written)]
	replicas * need > hard
	fault := sprintf("%s %s of %s, but the ResourceQuota %s allows %v", [
		subject(need, hard),
		admitted.show(key, needed(need, hard)),
		key,
		quota.name,
		written,
	])
}

is_added_up_elsewhere(quota) if {
	views.kind == "Fleet"
	not quota.stored
	not quota.scoped
}

default replicas := 1

replicas := views.resource.spec.replicas if {
	is_number(views.resource.spec.replicas)
} else := 0 if {
	views.kind in {"Fleet", "GameServerSet"}
}

of_one_pod(key) := 1000 if {
	key in {"pods", "count/pods"}
} else := admitted.total(bound, resource) if {
	[bound, resource] := quotas.counted(key)
}

subject(need, hard) := "one Pod needs" if {
	need > hard
} else := sprintf("%s need", [text.counted(replicas, "replica")])

needed(need, hard) := need if {
	need > hard
} else := replicas * need

excess(need, hard, fault) := outcome.finding(paths.below(pods.spec, ["containers"]), fault, admitted.consequence) if {
	need > hard
} else := outcome.finding(["spec", "replicas"], fault, "admitted, but the Pods beyond the quota never start")
