package fleetvet.rules.update.immutable_fields_test

import data.fleetvet.lib.fixture
import data.fleetvet.lib.paths
import data.fleetvet.rules.update.immutable_fields as rule

selecting(labels) := {"selector": {"matchLabels": labels}}

reselected := fixture.update_of_spec("apps/v1 Deployment", selecting({"app": "a"}), selecting({"app": "b"}))

claiming(size) := {"volumeClaimTemplates": [{"spec": {"resources": {"requests": {"storage": size}}}}]}

running(fields) := {"containers": [fixture.container(fields)]}

job(suspend, pod) := {"suspend": suspend, "template": {"spec": fixture.pod_spec(pod)}}

gated(labels) := {"schedulingGates": [{"name": "a"}], "nodeSelector": labels}

test_fields[name] if {
	some name, [type, old, new, want] in {
		"a selector": [
			"apps/v1 DaemonSet",
			selecting({"a": "1"}),
			selecting({"a": "1", "b": "2"}),
			{"spec.selector.matchLabels[b]"},
		],
		"replicas": ["apps/v1 Deployment", {"replicas": 1}, {"replicas": 2}, set()],
		"another group's Deployment": ["games.example/v1 Deployment", selecting({"a": "1"}), selecting({"a": "2"}), set()],
		"another unit": ["apps/v1 StatefulSet", claiming("1Gi"), claiming("1073741824"), set()],
		"a label that looks like a quantity": [
			"apps/v1 Deployment",
			selecting({"a": "1k"}),
			selecting({"a": "1000"}),
			{"spec.selector.matchLabels[a]"},
		],
		"a Pod's image": ["v1 Pod", running({}), running({"image": "b"}), set()],
		"a Pod's arguments": ["v1 Pod", running({}), running({"args": ["b"]}), {"spec.containers[0].args"}],
		"a running Job's nodes": [
			"batch/v1 Job",
			job(false, {}),
			job(false, {"nodeSelector": {"a": "b"}}),
			{"spec.template.spec.nodeSelector"},
		],
		"a suspended Job's nodes": ["batch/v1 Job", job(true, {}), job(false, {"nodeSelector": {"a": "b"}}), set()],
		"a suspended Job's neighbours": [
			"batch/v1 Job", job(true, {}),
			job(true, {"affinity": {"podAffinity": {}}}), {"spec.template.spec.affinity"},
		],
		"a gated Pod is narrowed": ["v1 Pod", gated({"a": "1"}), gated({"a": "1", "b": "2"}), set()],
		"a gated Pod is moved": ["v1 Pod", gated({"a": "1"}), gated({"a": "2"}), {"spec.nodeSelector[a]"}],
		"a claim's first class": ["v1 PersistentVolumeClaim", {}, {"storageClassName": "a"}, set()],
		"a claim's class removed": ["v1 PersistentVolumeClaim", {"storageClassName": "a"}, {}, {"spec.storageClassName"}],
		"a volume's source": ["v1 PersistentVolume", {"nfs": {"path": "/a"}}, {"nfs": {"path": "/b"}}, {"spec.nfs.path"}],
		"a volume's size": ["v1 PersistentVolume", {"capacity": {"storage": "1"}}, {"capacity": {"storage": "2"}}, set()],
		"a GameServerSet's template": [
			"agones.dev/v1 GameServerSet", {"template": {"spec": {"scheduling": "Packed"}}},
			{"template": {"spec": {"scheduling": "Distributed"}}}, {"spec.template.spec.scheduling"},
		],
	}

	found := rule.findings with input as fixture.update_of_spec(type, old, new)
	{paths.field(path) | some path in fixture.places(found)} == want
}

test_messages[want] if {
	some want, [old, new] in {
		`serviceName changes from "a" to "b", but it is immutable`: [{"serviceName": "a"}, {"serviceName": "b"}],
		`serviceName "a" is removed, but it is immutable`: [{"serviceName": "a"}, {}],
		`volumeClaimTemplates goes from 0 items to 1, but it is immutable`: [{}, claiming("1Gi")],
		`a "1" is removed, with 1 other change, but spec.selector is immutable`: [
			selecting({"a": "1"}),
			selecting({"b": "1"}),
		],
	}

	found := rule.findings with input as fixture.update_of_spec("apps/v1 StatefulSet", old, new)
	fixture.messages(found) == {concat("", [want, " (the update is refused)"])}
}

test_an_immutable_secret_shows_no_value if {
	old := {"immutable": true, "data": {"key": "YQ=="}}
	found := rule.findings with input as fixture.update("v1 Secret", old, object.union(old, {"data": {"key": "Yg=="}}))
	fixture.messages(found) == {"the data changes, but the Secret is immutable (the update is refused)"}
	fixture.places(found) == {["data"]}
}

test_data_may_change_as_it_becomes_immutable if {
	rule.findings == set() with input as fixture.update(
		"v1 ConfigMap",
		{"data": {"a": "1"}},
		{"immutable": true, "data": {"a": "2"}},
	)
}

test_a_class_in_an_annotation[class] if {
	some class, want in {"fast": 0, "slow": 1}
	old := {"metadata": {"annotations": {"volume.beta.kubernetes.io/storage-class": "fast"}}, "spec": {}}
	count(rule.findings) == want with input as fixture.update(
		"v1 PersistentVolumeClaim",
		old,
		{"spec": {"storageClassName": class}},
	)
}

test_annotations[name] if {
	some name, [annotations, want] in {
		"Flux forces": [{"kustomize.toolkit.fluxcd.io/force": "Enabled"}, 0],
		"Flux does not force": [{"kustomize.toolkit.fluxcd.io/force": "disabled"}, 1],
		"Flux only creates": [{"kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent"}, 0],
		"Argo CD forces": [{"argocd.argoproj.io/sync-options": "Replace=true, Force=true"}, 0],
		"Argo CD only replaces": [{"argocd.argoproj.io/sync-options": "Replace=true"}, 1],
		"a hook of Argo CD": [{"argocd.argoproj.io/hook": "PreSync"}, 0],
		"a hook of Helm": [{"helm.sh/hook": "pre-upgrade"}, 0],
	}

	count(rule.findings) == want with input as fixture.with_annotations(reselected, annotations)
}

test_a_forced_deployment if {
	rule.findings == set() with input as fixture.with_source(reselected, {"applied": {"forced": true}})
}

test_an_unknown_value_may_be_the_same if {
	rule.findings == set() with input as object.union(
		reselected,
		{"update": {"unknown": {["spec", "selector", "matchLabels", "app"]}}},
	)
}

test_a_job_that_expires[name] if {
	expiring := object.union(job(false, {}), {"ttlSecondsAfterFinished": 0})
	some name, [old, want] in {"is gone": [expiring, 0], "only from now on": [job(false, {}), 1]}
	new := object.union(expiring, job(false, {"hostname": "b"}))
	count(rule.findings) == want with input as fixture.update_of_spec("batch/v1 Job", old, new)
}
