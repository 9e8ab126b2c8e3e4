package fleetvet.lib.across.references_test

import data.fleetvet.lib.across.references
import data.fleetvet.lib.fixture
import data.fleetvet.lib.paths

custom(kind, spec) := fixture.widget({"kind": kind, "metadata": {"namespace": "games"}, "spec": spec})

test_references[name] if {
	backends := [{"name": "web"}, {"name": "far", "namespace": "b"}, {"name": "fn", "group": "serving.knative.dev"}]
	some name, [document, want] in {
		"a Pod's": [
			fixture.pod({"serviceAccountName": "robot", "imagePullSecrets": [{"name": "pull"}]}),
			{"spec.serviceAccountName ServiceAccount /robot", "spec.imagePullSecrets[0].name Secret /pull"},
		],
		"one that Kubernetes provides": [fixture.pod({"serviceAccountName": "default"}), set()],
		"a list in a list": [custom("HTTPRoute", {"rules": [{}, {"backendRefs": backends}]}), {
			"spec.rules[1].backendRefs[0].name Service games/web",
			"spec.rules[1].backendRefs[1].name Service b/far",
		}],
		"a kind beside the name": [
			custom("HelmRelease", {"valuesFrom": [{"kind": "Secret", "name": "a"}, {"name": "b", "optional": true}]}),
			{"spec.valuesFrom[0].name Secret games/a"},
		],
		"a target in no namespace": [custom("Application", {"project": "live"}), {"spec.project AppProject /live"}],
		"wrong types": [custom("HelmRelease", {"chart": "a", "chartRef": {"name": 1}, "dependsOn": ["a", null]}), set()],
		"a map for a list": [custom("Kustomization", {"dependsOn": {"a": {"name": "a"}}}), set()],
	}
	found := references.needed with input as document
	{sprintf("%s %s %s/%s", [paths.field(one.path), one.kind, one.namespace, one.name]) | some one in found} == want
}

test_makers[name] if {
	ingress := custom("Ingress", {"tls": [{"secretName": "web"}]})
	issued := fixture.changed(ingress, {"metadata": {"annotations": {"cert-manager.io/issuer": "a"}}})
	some name, [document, want] in {
		"by its own name": [custom("ExternalSecret", {}), {"arena"}],
		"by another": [custom("ExternalSecret", {"target": {"name": "ledger"}}), {"ledger"}],
		"several": [custom("SopsSecret", {"secretTemplates": [{"name": "a"}, {"name": "b"}]}), {"a", "b"}],
		"an Ingress": [ingress, set()],
		"an Ingress with an issuer": [issued, {"web"}],
	}
	found := references.made with input as document
	{one.name | some one in found} == want
}
