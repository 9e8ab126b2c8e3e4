package fleetvet.v1_test

import data.fleetvet.v1

pod := {"containers": [{"name": "game", "image": "game:1"}], "initContainers": [{"name": "init", "image": "init:1"}]}

fleet := {
	"apiVersion": "agones.dev/v1",
	"kind": "Fleet",
	"metadata": {"name": "arena", "labels": {"team": "blue"}},
	"spec": {"template": {"spec": {"counters": {"rooms": {"capacity": 4}}, "template": {"spec": pod}}}},
}

cron_job := {
	"apiVersion": "batch/v1",
	"kind": "CronJob",
	"metadata": {"name": "ranks"},
	"spec": {"jobTemplate": {"spec": {"template": {"spec": pod}}}},
}

in_fleet := ["spec", "template", "spec", "template", "spec"]

in_cron_job := ["spec", "jobTemplate", "spec", "template", "spec"]

test_containers_at_any_depth[name] if {
	some name, [document, path] in {
		"a Fleet": [fleet, in_fleet],
		"a CronJob": [cron_job, in_cron_job],
		"a List": [{"apiVersion": "v1", "kind": "List", "items": [1, fleet]}, array.concat(["items", 1], in_fleet)],
		"a typed list": [{"apiVersion": "v1", "kind": "PodList", "items": [{"spec": pod}]}, ["items", 0, "spec"]],
		"combined files": [[{"path": "a.yaml", "contents": fleet}], array.concat([0, "contents"], in_fleet)],
	}

	found := [v1.containers, v1.pod_specs] with input as document with data.fleetvet.configured.settings as {}
	{one | some one in found[0]} == {{"path": array.concat(path, [key, 0]), "value": list[0]} | some key, list in pod}
	found[1] == [{"path": path, "value": pod}]
}

test_labels_and_counters if {
	found := [v1.label_maps, v1.counters] with input as fleet with data.fleetvet.configured.settings as {}
	found == [
		[{"path": ["metadata", "labels"], "value": {"team": "blue"}}],
		[{"path": ["spec", "template", "spec", "counters", "rooms"], "value": {"capacity": 4}}],
	]
}

test_a_fleets_pod_has_the_sidecar if {
	[made] := v1.pods with input as fleet with data.fleetvet.configured.settings as {}
	made.path == ["spec", "template", "spec", "template"]
	made.value.spec.initContainers[_].name == "agones-gameserver-sidecar"
}

test_deployed_objects[name] if {
	kustomization := {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
	combined := [{"contents": fleet}, {"contents": fleet}]
	some name, [document, source, want] in {
		"an object": [fleet, {}, [[]]],
		"an item": [{"apiVersion": "v1", "kind": "List", "items": [{"a": 1}, fleet]}, {}, [["items", 1]]],
		"a Chart.yaml": [{"apiVersion": "v2", "name": "arena"}, {}, []],
		"a kustomization": [kustomization, {}, []],
		"values that look like an object": [fleet, {"role": "helm-values"}, []],
		"a patch": [fleet, {"role": "object", "partial": true, "moot": [["apiVersion"]]}, []],
		"an object that is not built": [fleet, {"role": "object", "partial": true}, [[]]],
		"combined files": [combined, {"combined": [{"role": "other"}, {"role": "object"}]}, [[1, "contents"]]],
	}
	found := v1.objects with input as document with data.fleetvet.configured.source as source
	[one.path | some one in found] == want
}

test_other_documents_have_no_parts if {
	every document in [{"replicas": 1}, "text", null, [1]] {
		[v1.containers, v1.pods] == [[], []] with input as document with data.fleetvet.configured.settings as {}
	}
}
