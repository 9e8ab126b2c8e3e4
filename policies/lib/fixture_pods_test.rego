# Valid Pods and workloads for the tests to break.
package fleetvet.lib.fixture

import data.fleetvet.lib.paths

pod_with_container(fields) := pod({"containers": [container(fields)]})

pod_with_volume(fields) := pod({"volumes": [object.union({"name": "data"}, fields)]})

pod_with(fields) := envelope(object.union(pod({}).object, fields))

# An object of any kind; its fields include apiVersion and kind.
named(fields) := envelope(object.union({"metadata": {"name": "arena"}}, fields))

# A Deployment, unless the fields give another kind.
workload(fields) := named(object.union(
	{
		"apiVersion": "apps/v1",
		"kind": "Deployment",
		"spec": {
			"selector": {"matchLabels": {"app": "arena"}},
			"template": {"metadata": {"labels": {"app": "arena"}}, "spec": pod_spec({})},
		},
	},
	fields,
))

# The end of each finding's path, which is enough to tell the cases of one rule apart.
ends(findings) := sort([paths.field(array.slice(finding.path, count(finding.path) - 2, count(finding.path))) |
	some finding in findings
])
