# METADATA
# title: A name should leave room for what controllers add to it
# description: |
#   Some controllers build a label value or another name from an object's name, and those hold 63
#   characters. The object is stored, and then its Pods never appear. A StatefulSet just over its limit
#   fails only for some revisions.
# custom:
#   severity: warning
#   fix: Shorten the name.
package fleetvet.rules.metadata.derived_names

import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(["metadata", "name"], fault, chain.effect) if {
	views.resource.kind in {
		"Alertmanager", "Prometheus", "PrometheusAgent", "ScaledJob", "ScaledObject",
		"SparkApplication", "StatefulSet", "ThanosRuler",
	}
	chain := chain_of(kinds.group, views.resource.kind)
	name := views.resource.metadata.name
	count(name) > chain.longest
	not is_refused(name)
	fault := sprintf("name has %d characters, but %s, so the limit is %d: cut %s", [
		count(name), chain.because, chain.longest,
		text.counted(count(name) - chain.longest, "character"),
	])
}

chain_of("apps", "StatefulSet") := {
	"longest": stateful_set_limit,
	"because": "a revision hash is added to it in a label",
	"effect": "admitted, then its Pods are refused",
}

chain_of("keda.sh", "ScaledObject") := as_label if {
	names_its_hpa
} else := {
	"longest": 63 - count("keda-hpa-"),
	"because": "its HPA is named keda-hpa-NAME",
	"effect": "refused by recent KEDA; before that, no HPA appears",
}

chain_of("keda.sh", "ScaledJob") := as_label

chain_of("sparkoperator.k8s.io", "SparkApplication") := as_label

chain_of("monitoring.coreos.com", kind) := {
	"longest": (stateful_set_limit - count(prefixes[kind])) - count(shard_suffix),
	"because": sprintf("its StatefulSet is named %sNAME%s", [prefixes[kind], shard_suffix]),
	"effect": "admitted, then its Pods are refused",
}

stateful_set_limit := 52

as_label := {"longest": 63, "because": "it becomes a label value", "effect": "what is made from it is refused"}

prefixes := {
	"Alertmanager": "alertmanager-",
	"Prometheus": "prometheus-",
	"PrometheusAgent": "prom-agent-",
	"ThanosRuler": "thanos-ruler-",
}

default shard_suffix := ""

shard_suffix := sprintf("-shard-%s", [text.show(shards - 1)]) if {
	shards := views.resource.spec.shards
	is_number(shards)
	shards > 1
}

names_its_hpa if views.resource.spec.advanced.horizontalPodAutoscalerConfig.name != ""

# metadata/names reports these.
is_refused(name) if count(name) > 253

is_refused(name) if {
	views.kind == "StatefulSet"
	count(name) > 63
}
