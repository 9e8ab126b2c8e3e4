# METADATA
# title: A Job's indexes and selector must fit its mode
# description: |
#   Limits for each index and a success policy need `completionMode: Indexed`, which needs `completions`.
#   Kubernetes makes a Job's selector unless `manualSelector` is true, and a CronJob's always.
# custom:
#   severity: error
#   fix: Correct the Job's settings.
package fleetvet.rules.batch.completion

import data.fleetvet.lib.k8s.fields
import data.fleetvet.lib.k8s.formats
import data.fleetvet.lib.outcome
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains fields.needs(job, name, "completionMode: Indexed") if {
	is_built_in
	some job in views.nodes.JobSpec
	some name in ["backoffLimitPerIndex", "maxFailedIndexes", "successPolicy"]
	job.value[name]
	not job.value.completionMode == "Indexed"
}

# A Job with neither completions nor parallelism gets 1 of each, but a CronJob's template does not.
findings contains fields.required(job, "completions", "with completionMode: Indexed") if {
	is_built_in
	some job in views.nodes.JobSpec
	job.value.completionMode == "Indexed"
	[views.kind, fields.given(job, ["parallelism"])] != ["Job", []]
}

findings contains fields.needs(job, "maxFailedIndexes", "backoffLimitPerIndex") if {
	is_built_in
	some job in views.nodes.JobSpec
	job.value.maxFailedIndexes
	not job.value.backoffLimitPerIndex
}

findings contains fields.invalid(job, [name], fault) if {
	is_built_in
	some job in views.nodes.JobSpec
	job.value.completionMode == "Indexed"
	some name, limit in limits(job.value)
	job.value[name] > limit
	fault := sprintf("%s %s must be at most %s in this Job", [name, text.show(job.value[name]), text.show(limit)])
}

findings contains fields.required(job, "maxFailedIndexes", "with backoffLimitPerIndex and over 100000 completions") if {
	is_built_in
	some job in views.nodes.JobSpec
	is_huge(job.value)
}

findings contains outcome.refused(["metadata", "name"], formats.fault("the Pod's host name", "dns-label", host)) if {
	views.kind == "Job"
	views.resource.spec.completionMode == "Indexed"
	name := views.resource.metadata.name
	count(name) <= 63
	k8s.is_format("dns-subdomain", name)
	last := object.get(views.resource.spec, "completions", 1) - 1
	last >= 0
	host := concat("-", [name, text.show(last)])
	not k8s.is_format("dns-label", host)
}

findings contains fields.invalid(job, [name], sprintf("the Jobs of a CronJob take no %s", [name])) if {
	views.kind == "CronJob"
	some job in views.nodes.JobSpec
	some name in ["selector", "manualSelector"]
	job.value[name]
}

findings contains fields.required(job, "selector", "with manualSelector") if {
	views.kind == "Job"
	some job in views.nodes.JobSpec
	job.value.manualSelector
}

findings contains fields.needs(job, "selector", "manualSelector: true") if {
	views.kind == "Job"
	some job in views.nodes.JobSpec
	some key, _ in job.value.selector.matchLabels
	not regex.match(`^(batch\.kubernetes\.io/)?(controller-uid|job-name)$`, key)
	not job.value.manualSelector
}

# KEDA completes the spec of a ScaledJob.
is_built_in if views.kind in {"Job", "CronJob"}

limits(job) := {"parallelism": 10000, "maxFailedIndexes": 10000} if {
	is_huge(job)
} else := {"parallelism": 100000, "maxFailedIndexes": job.completions} if {
	job.completions >= 0
} else := {"parallelism": 100000}

is_huge(job) if {
	job.completions > 100000
	job.backoffLimitPerIndex
}
