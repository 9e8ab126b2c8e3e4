package fleetvet.rules.update.transitions_test

import data.fleetvet.lib.fixture
import data.fleetvet.lib.paths
import data.fleetvet.rules.update.transitions as rule

fields(type, old, new) := {paths.field(path) | some path in fixture.places(found)} if {
	# The tests share this helper, and each case needs its own input.
	# regal ignore:with-outside-test-context
	found := rule.findings with input as fixture.update_of_spec(type, old, new)
}

test_services[name] if {
	local := {"type": "LoadBalancer", "externalTrafficPolicy": "Local"}
	some name, [old, new, want] in {
		"becomes headless": [{}, {"clusterIP": "None"}, {"spec.clusterIP"}],
		"gets an address": [{"clusterIP": "None"}, {"clusterIPs": ["10.0.0.9"]}, {"spec.clusterIPs[0]"}],
		"writes out its address": [{}, {"clusterIP": "10.0.0.9"}, set()],
		"drops its address": [{"clusterIP": "10.0.0.9"}, {}, set()],
		"was an ExternalName": [{"type": "ExternalName"}, {"clusterIP": "None"}, set()],
		"is exposed while headless": [{"clusterIP": "None"}, {"type": "NodePort"}, {"spec.type"}],
		"changes family": [{"ipFamilies": ["IPv4"]}, {"ipFamilies": ["IPv6"]}, {"spec.ipFamilies[0]"}],
		"gains a family": [{"ipFamilies": ["IPv4"]}, {"ipFamilies": ["IPv4", "IPv6"]}, set()],
		"moves its health check": [
			object.union(local, {"healthCheckNodePort": 30001}),
			object.union(local, {"healthCheckNodePort": 30002}), {"spec.healthCheckNodePort"},
		],
	}

	fields("v1 Service", object.union({"type": "ClusterIP"}, old), object.union({"type": "ClusterIP"}, new)) == want
}

sized(size) := {"resources": {"requests": {"storage": size}}}

indexed(completions, parallelism) := {
	"completionMode": "Indexed",
	"completions": completions,
	"parallelism": parallelism,
}

test_other_kinds[name] if {
	crd := "apiextensions.k8s.io/v1 CustomResourceDefinition"
	[v1, v2] := [{"name": "v1", "storage": true}, {"name": "v2", "storage": false}]
	some name, [type, old, new, want] in {
		"a claim shrinks": ["v1 PersistentVolumeClaim", sized("1Gi"), sized("1G"), {"spec.resources.requests.storage"}],
		"a claim grows": ["v1 PersistentVolumeClaim", sized("1G"), sized("1Gi"), set()],
		"a volume loses its attributes": [
			"v1 PersistentVolume",
			{"volumeAttributesClassName": "a"},
			{},
			{"spec.volumeAttributesClassName"},
		],
		"completions alone": ["batch/v1 Job", indexed(2, 2), indexed(3, 2), {"spec.completions"}],
		"completions in step": ["batch/v1 Job", indexed(2, 2), indexed(3, 3), set()],
		"a deadline is removed": ["v1 Pod", {"activeDeadlineSeconds": 9}, {}, {"spec.activeDeadlineSeconds"}],
		"a deadline shortens": ["v1 Pod", {"activeDeadlineSeconds": 9}, {"activeDeadlineSeconds": 8}, set()],
		"a toleration is removed": ["v1 Pod", {"tolerations": [{"key": "a"}]}, {}, {"spec.tolerations"}],
		"a toleration is added": ["v1 Pod", {}, {"tolerations": [{"key": "a"}]}, set()],
		"a gate is added": ["v1 Pod", {}, {"schedulingGates": [{"name": "a"}]}, {"spec.schedulingGates[0]"}],
		"a range changes": [
			"networking.k8s.io/v1 ServiceCIDR",
			{"cidrs": ["10.1.0.0/24"]},
			{"cidrs": ["10.2.0.0/24"]},
			{"spec.cidrs"},
		],
		"the stored version is removed": [crd, {"versions": [v1, v2]}, {"versions": [v2]}, {"spec.versions"}],
		"another version is removed": [crd, {"versions": [v1, v2]}, {"versions": [v1]}, set()],
	}

	fields(type, old, new) == want
}
