# Ends a message with what will happen, which depends on who checks the field.
package fleetvet.lib.outcome

import data.fleetvet.lib.pods
import data.fleetvet.lib.views

# A finding whose message ends with the given consequence.
finding(path, fault, consequence) := {"path": path, "msg": sprintf("%s (%s)", [fault, consequence])}

# A fault that the API server or a webhook sees in the object itself.
refused(path, fault) := finding(path, fault, "refused on apply")

# A fault by Kubernetes' own validation. A custom resource does not run that on the Pod inside it.
invalid(path, fault) := finding(path, fault, of_invalid(path))

of_invalid(path) := sprintf("the %s is admitted, then its Pod is refused", [views.resource.kind]) if {
	pods.validated_later
	pods.in_pod_spec(path)
} else := "refused on apply"
