# METADATA
# title: An object must have a name that its kind allows
# description: |
#   Most names are DNS subdomains of up to 253 characters. Services, Namespaces and StatefulSets allow less,
#   and RBAC objects more. A name that goes into a label is cut short: 63 characters for Fleets,
#   GameServerSets, GameServers and Jobs, and 52 for CronJobs. Kinds whose rule is unknown are not checked.
# related_resources:
#   - https://kubernetes.io/docs/concepts/overview/working-with-objects/names/
# custom:
#   severity: error
#   fix: Rename the object.
#   assumes: [kubernetes.version, kubernetes.featureGates]
package fleetvet.rules.metadata.names

import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.versions
import data.fleetvet.lib.views

findings contains finding if {
	not is_plain
	kinds.is_stored
	some finding in faults
}

# Every kind takes such a name and namespace, so most objects need no other test.
is_plain if {
	given := views.resource.metadata
	not given.generateName
	regex.match(`^[a-z]([-a-z0-9]{0,50}[a-z0-9])?$`, given.name)
	k8s.is_format("dns-label", object.get(given, "namespace", "default"))
}

metadata := object.get(views.resource, "metadata", {})

name := object.get(metadata, "name", "")

prefix := object.get(metadata, "generateName", "")

faults contains outcome.refused(["metadata", "name"], "name or generateName is required") if {
	[name, prefix] == ["", ""]

	# The API server makes up a name for it.
	views.kind != "LimitRange"
}

faults contains outcome.refused(["metadata", "name"], sprintf("name %s %s", [text.show(name), why_not(name)])) if {
	name != ""
}

# The API server keeps 58 characters of the prefix, and adds five.
faults contains outcome.refused(["metadata", "generateName"], fault) if {
	name == ""
	prefix != ""
	example := concat("", [substring(prefix, 0, 58), "x7k2p"])
	fault := sprintf("generateName gives a name such as %s, which %s", [text.show(example), why_not(example)])
}

# The prefix is validated even where the name leaves it unused. It may end in "-".
faults contains outcome.refused(["metadata", "generateName"], fault) if {
	name != ""
	prefix != ""
	format != "path-segment"
	masked := regex.replace(prefix, `(?s).-$`, "a")
	not k8s.is_format(format, masked)
	fault := sprintf("generateName %s %s", [text.show(prefix), formats.why_not(format, masked)])
}

faults contains outcome.refused(["metadata", "namespace"], formats.fault("namespace", "dns-label", namespace)) if {
	namespace := metadata.namespace
	namespace != ""
	not k8s.is_format("dns-label", namespace)
	views.kind != "UnknownKind"
	not kinds.is_cluster_wide
}

why_not(value) := `may not be "." or "..", nor hold "/" or "%"` if {
	format == "path-segment"
	regex.match(`^\.\.?$|[/%]`, value)
} else := sprintf("has %d characters; the limit for a %s is %d, so cut %d", [count(value), kind, limit, excess]) if {
	kind := views.resource.kind
	excess := count(value) - limit
	excess > 0
} else := formats.why_not(format, value) if {
	format != "path-segment"
	not k8s.is_format(format, value)
}

format := "path-segment" if {
	kinds.group in {"rbac.authorization.k8s.io", "apiregistration.k8s.io", "policy"}
} else := "path-segment" if {
	views.kind in {"CertificateSigningRequest", "CSIDriver", "Event", "IPAddress"}
} else := "dns-label" if {
	views.kind == "Service"
	versions.has_gate("RelaxedServiceNameValidation")
} else := object.get(stricter, views.kind, "dns-subdomain")

stricter := {"Service": "dns1035-label", "Namespace": "dns-label", "StatefulSet": "dns-label"}

limit := 52 if {
	views.kind == "CronJob"
} else := 63 if {
	views.kind in {"Fleet", "GameServerSet", "GameServer"}
} else := 63 if {
	views.kind == "Job"
	not views.resource.spec.manualSelector
} else := formats.longest[format]
