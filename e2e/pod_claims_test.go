//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// What the messages say beyond "refused" is held against the API server too.
func TestClaimsAboutTheAPIServer(t *testing.T) {
	t.Parallel()

	c := startCluster(t)
	server := newDryRunner(t, c)

	t.Run("altered fields", func(t *testing.T) { testAlteredFields(t, server) })
	t.Run("names", func(t *testing.T) { testNames(t, server) })
	t.Run("the size limit of client-side apply", func(t *testing.T) { testApplySize(t, c) })
}

func objectFrom(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()

	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		t.Fatal(err)
	}

	return object
}

func hasRule(findings []objectFinding, rule string) bool {
	return slices.ContainsFunc(findings, func(finding objectFinding) bool { return finding.Metadata.Rule == rule })
}

func testAlteredFields(t *testing.T, server dryRunner) {
	t.Helper()

	cases := []struct{ rule, container, spec, lost string }{
		{"pod/altered-fields", `restartPolicy: Never`, ``, `"Never"`},
		{"pod/altered-fields", `lifecycle: {stopSignal: SIGINT}`, ``, `SIGINT`},
		{"pod/altered-fields", ``, `initContainers: [{name: b, image: b, restartPolicy: OnFailure}]`, `OnFailure`},
		{"pod/altered-fields", ``, `volumes: [{name: b, image: {reference: maps}}]`, `maps`},
		{"pod/altered-fields", ``, `volumes: [{name: b, projected: {sources: [{clusterTrustBundle: {name: roots, path: b}}]}}]`, `roots`},
		{"pod/altered-fields", ``, `terminationGracePeriodSeconds: -5`, `:-5`},
		{"pod/altered-fields", ``, `hostnameOverride: other`, `other`},
		{"pod/units", `resources: {limits: {cpu: 1500u}}`, ``, `1500u`},
	}

	var pods []*unstructured.Unstructured
	for _, c := range cases {
		pods = append(pods, objectFrom(t, fmt.Sprintf(
			`{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, %s}], %s}}`, c.container, c.spec)))
	}

	for i, report := range checkObjects(t, pods) {
		stored, refusal := server.create(t, pods[i])
		if lost := cases[i].lost; refusal != nil || !strings.Contains(asJSON(pods[i].Object), lost) || strings.Contains(stored, lost) {
			t.Errorf("%v: the API server does not alter it: %v %s", cases[i], refusal, stored)
		}

		if len(report.Failures) > 0 || !hasRule(report.Warnings, cases[i].rule) {
			t.Errorf("%v: want only a warning, got %v", cases[i], report)
		}
	}
}

// The objects are otherwise empty, so only a complaint about the name counts.
func testNames(t *testing.T, server dryRunner) {
	t.Helper()

	kinds := map[string]string{
		"v1": "ConfigMap Endpoints LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate " +
			"ReplicationController ResourceQuota Secret Service ServiceAccount",
		"admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingAdmissionPolicy " +
			"ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
		"apps/v1":                      "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet",
		"autoscaling/v2":               "HorizontalPodAutoscaler",
		"batch/v1":                     "CronJob",
		"coordination.k8s.io/v1":       "Lease",
		"discovery.k8s.io/v1":          "EndpointSlice",
		"networking.k8s.io/v1":         "Ingress IngressClass NetworkPolicy",
		"node.k8s.io/v1":               "RuntimeClass",
		"policy/v1":                    "PodDisruptionBudget",
		"rbac.authorization.k8s.io/v1": "ClusterRole Role",
		"scheduling.k8s.io/v1":         "PriorityClass",
		"storage.k8s.io/v1":            "StorageClass",
	}
	names := []string{"a", "1a", "a.b", "A:b", "a%b", strings.Repeat("a", 52), strings.Repeat("a", 53), strings.Repeat("a", 64), strings.Repeat("a", 254)}

	var objects []*unstructured.Unstructured

	for apiVersion, list := range kinds {
		for kind := range strings.FieldsSeq(list) {
			for _, name := range names {
				objects = append(objects, objectFrom(t, fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %q}}`, apiVersion, kind, name)))
			}
		}
	}

	for i, report := range checkObjects(t, objects) {
		object := objects[i]
		_, refusal := server.create(t, object)

		if refused := strings.Contains(fmt.Sprint(refusal), "metadata.name"); refused != hasRule(report.Failures, "metadata/names") {
			t.Errorf("%s %.70q: the API server says %.200v, and fleetvet %v", object.GetKind(), object.GetName(), refusal, report.Failures)
		}
	}
}

func testApplySize(t *testing.T, c cluster) {
	t.Helper()

	// Characters that JSON escapes, and one of two bytes, count for more than one.
	const fits = 261963

	for _, length := range []int{fits, fits + 1} {
		object := objectFrom(t, `{apiVersion: v1, kind: ConfigMap, metadata: {name: maps, namespace: default}}`)
		object.Object["data"] = map[string]any{"a": "\"<é\n" + strings.Repeat("a", length)}

		applied := c.kubectl(t, asJSON(object.Object), "apply", "--dry-run=server", "-f", "-")
		warned := hasRule(checkObjects(t, []*unstructured.Unstructured{object})[0].Warnings, "metadata/apply-size")

		if over := length > fits; strings.Contains(applied.stderr, "Too long") != over || warned != over {
			t.Errorf("%d letters: warned = %t, and kubectl says %.200s", length, warned, applied.stderr)
		}
	}
}
