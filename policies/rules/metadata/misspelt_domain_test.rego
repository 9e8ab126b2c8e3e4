package fleetvet.rules.metadata.misspelt_domain_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.metadata.misspelt_domain as rule

test_keys[key] if {
	some key, want in {
		"kuberentes.io/arch": [`"kubernetes.io/arch"`],
		"app.kubernetes.oi/name": [`"app.kubernetes.io/name"`],
		"feature.node.kubernets.io/gpu": [`"feature.node.kubernetes.io/gpu"`],
		"topolgy.kubernetes.io/zone": [`"topology.kubernetes.io/zone"`],
		"feature.node.kubernetes.io/gpu": [],
		"apps.kubernetes.io/pod-index": [],
		"node-role.kubernetes.io/edge": [],
		"k3s.io/hostname": [],
		"avp.kubernetes.io/path": [],
		"avp.kubernetes.io/name": [`"app.kubernetes.io/name"`],
		"studio.example/tier": [],
	}
	found := rule.findings with input as fixture.pod({"nodeSelector": {key: "a"}})
	fixture.says(found, want)
}

test_a_toleration if {
	pod := fixture.pod({"tolerations": [{"key": "node-roles.kubernetes.io/edge", "operator": "Exists"}]})
	fixture.last_steps(rule.findings) == ["key"] with input as pod
}

test_groups[version] if {
	some version, want in {
		"monitoring.coreos.com/v1": 0,
		"monitoring.corees.com/v1": 1,
		"external-secret.io/v1": 1,
		"generators.external-secrets.io/v1": 0,
		"studio.example/v1": 0,
	}
	count(rule.findings) == want with input as fixture.widget({"apiVersion": version})
}
