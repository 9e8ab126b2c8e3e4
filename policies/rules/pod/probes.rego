# METADATA
# title: Probes and hooks must be complete
# description: |
#   A probe or a lifecycle hook takes exactly one handler. Agones does not merge its own into a
#   `livenessProbe` that has only timings.
# custom:
#   severity: error
#   fix: Give one handler, and timings that the probe or hook allows.
package fleetvet.rules.pod.probes

import data.fleetvet.lib.k8s.pods
import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains outcome.invalid(probe.path, handler_fault(probe, ["exec", "httpGet", "tcpSocket", "grpc"])) if {
	some probe in views.nodes.Probe
}

findings contains outcome.invalid(hook.path, handler_fault(hook, ["exec", "httpGet", "tcpSocket", "sleep"])) if {
	some hook in views.nodes.LifecycleHandler
}

findings contains outcome.invalid(paths.below(probe, ["successThreshold"]), fault) if {
	some probe in views.nodes.Probe
	probe.value.successThreshold > 1
	paths.last(probe.path) != "readinessProbe"
	fault := sprintf("successThreshold of a %s must be 1", [paths.last(probe.path)])
}

findings contains outcome.invalid(paths.below(probe, ["terminationGracePeriodSeconds"]), fault) if {
	some probe in views.nodes.Probe
	probe.value.terminationGracePeriodSeconds > 0
	paths.last(probe.path) == "readinessProbe"
	fault := "a readinessProbe never ends its container, so it takes no terminationGracePeriodSeconds"
}

findings contains outcome.invalid(paths.below(sleep, ["seconds"]), fault) if {
	some sleep in views.nodes.SleepAction
	sleep.value.seconds > grace_period
	fault := sprintf("a sleep of %s is longer than the Pod's grace period of %s", [
		text.counted(sleep.value.seconds, "second"),
		text.show(grace_period),
	])
}

findings contains outcome.invalid(paths.below(sleep, ["seconds"]), fault) if {
	versions.sleep_is_positive
	some sleep in views.nodes.SleepAction
	object.get(sleep.value, "seconds", 0) == 0
	not pods.has_malformed_field(sleep)
	fault := sprintf("in %s a sleep lasts at least 1 second", [versions.kubernetes_name])
}

handler_fault(node, handlers) := sprintf("%s has %s, but takes one handler", [name, concat(" and ", given)]) if {
	given := pods.given(node, handlers)
	count(given) > 1
	name := paths.last(node.path)
} else := sprintf("%s needs a handler: %s", [paths.last(node.path), text.either(handlers)]) if {
	pods.given(node, handlers) == []
	not pods.has_malformed_field(node)
}

# A negative one is stored as 1.
grace_period := 1 if {
	pods.spec.value.terminationGracePeriodSeconds < 0
} else := object.get(pods.spec.value, "terminationGracePeriodSeconds", 30)
