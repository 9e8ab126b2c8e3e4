//go:build e2e

package e2e

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	target "github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/apply"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// The API server shows a validating webhook the object that it shows a policy. Its answer to a client would not do, since that has
// been through storage and got defaults once more.
const watchingWebhook = `
{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": "watch"},
 "webhooks": [{"name": "watch.games.example", "admissionReviewVersions": ["v1"], "sideEffects": "None",
  "clientConfig": {"url": %q, "caBundle": %s}, "matchConditions": [{"name": "dry", "expression": "request.dryRun"}],
  "rules": [{"operations": ["CREATE"], "apiGroups": ["", "apps", "batch"], "apiVersions": ["v1"], "resources": ["*"]}]}]}
{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}, "automountServiceAccountToken": false}
{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "arena"}, "automountServiceAccountToken": false}
`

const defaultingRange = `{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "sizes", "namespace": "default"}, "spec": {"limits": [
  {"type": "Container", "max": {"cpu": "8"}, "default": {"memory": "2Gi"}, "defaultRequest": {"memory": "1Mi"}, "min": {"ephemeral-storage": "1Ki"}}]}}`

func TestDefaultsAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()

	c := startCluster(t, [2]string{"disable-admission-plugins", ""})
	shown := watchAdmission(t, c)

	var objects []mutant

	for _, file := range []string{"defaults", "pods", "workloads", "kinds"} {
		seeds := slices.DeleteFunc(readSeeds(t, "testdata/"+file+".yaml"), func(seed *unstructured.Unstructured) bool {
			return !slices.Contains(strings.Fields("Pod Deployment StatefulSet DaemonSet ReplicaSet ReplicationController Job CronJob Service"), seed.GetKind())
		})
		for _, seed := range seeds {
			if shown(seed) == nil {
				t.Fatalf("%s %s of %s is not valid", seed.GetKind(), seed.GetName(), file)
			}

			objects = append(objects, mutant{object: seed, change: seed.GetKind() + " " + seed.GetName()})
		}

		objects = append(objects, newMutator(t, seeds, *mutationSeed).mutants(*mutationCount/8)...)
	}

	compareDefaults(t, objects, shown, target.Namespaces{})

	if ended := c.kubectl(t, defaultingRange, "create", "-f", "-"); ended.code != 0 {
		t.Fatal(ended.stderr)
	}

	pods := slices.DeleteFunc(objects, func(m mutant) bool { return m.object.GetKind() != "Pod" })
	limits := target.Object{GroupVersionKind: target.LimitRange.WithVersion("v1"), Namespace: "default", Value: ast.MustParseTerm(defaultingRange).Value}
	limits.Stored = true
	compareDefaults(t, pods[:200], shown, target.Default().With(limits).Namespaces)
}

// watchAdmission returns a function that gives an object as admission sees it, or nil if it is refused earlier.
func watchAdmission(t *testing.T, c cluster) func(*unstructured.Unstructured) []byte {
	t.Helper()

	seen := make(chan []byte, 1)
	hook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)

			return
		}

		seen <- review.Request.Object.Raw

		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		fmt.Fprint(w, asJSON(review))
	}))
	t.Cleanup(hook.Close)

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: hook.Certificate().Raw})
	if ended := c.kubectl(t, podClasses+fmt.Sprintf(watchingWebhook, hook.URL, asJSON(authority)), "create", "-f", "-"); ended.code != 0 {
		t.Fatal(ended.stderr)
	}

	server := newDryRunner(t, c)
	shown := func(object *unstructured.Unstructured) []byte {
		if _, _ = server.create(t, object); len(seen) == 0 {
			return nil
		}

		return <-seen
	}

	for probe, start := readSeeds(t, "testdata/defaults.yaml")[0], time.Now(); shown(probe) == nil; time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the webhook is not called")
		}
	}

	return shown
}

func compareDefaults(t *testing.T, objects []mutant, shown func(*unstructured.Unstructured) []byte, namespaces target.Namespaces) {
	t.Helper()

	compared, different, reported := 0, 0, map[string]bool{}

	for _, m := range objects {
		object := m.object
		object.SetNamespace("default")

		// apply.Create does not mount the account's token.
		theirs := shown(object)
		if theirs == nil || strings.Contains(string(theirs), "kube-api-access-") {
			continue
		}

		compared++

		ours, err := apply.Create(document.Read("object.json", []byte(asJSON(object.Object)))[0], namespaces)
		if err != nil {
			t.Fatalf("%s: %v", m.change, err)
		}

		want, got := comparablePart(t, theirs, object), comparablePart(t, terms.JSON(ours), object)
		if !maps.Equal(want, got) {
			different++
		}

		for _, path := range slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got)) {
			if want[path] != got[path] && !reported[path] {
				reported[path] = true

				t.Errorf("%s: %s is %v on the server, and %v here", m.change, path, want[path], got[path])
			}
		}
	}

	t.Logf("of %d objects, %d reach admission, and %d of those differ", len(objects), compared, different)

	if compared < len(objects)/4 {
		t.Error("too few objects reach admission")
	}
}

// comparablePart lists an object's values by path, without those that the server chooses or that apply.Create does not claim to know.
func comparablePart(t *testing.T, data []byte, written *unstructured.Unstructured) map[string]any {
	t.Helper()

	var object unstructured.Unstructured
	if err := object.UnmarshalJSON(data); err != nil {
		t.Fatal(err)
	}

	if err := object.UnmarshalJSON([]byte(strings.ReplaceAll(string(data), string(object.GetUID()), apply.AnyUID))); err != nil {
		t.Fatal(err)
	}

	values, given := leaves(object.Object), leaves(written.Object)
	writes := func(text string) bool {
		return written.GetKind() == "Pod" && strings.Contains(asJSON(written.Object), text)
	}
	hasClass, hasRuntime, hasKeys, hasProfile := writes("priorityClassName"), writes("runtimeClassName"), writes("atchLabelKeys"), writes("apparmor")

	maps.DeleteFunc(values, func(path string, _ any) bool {
		has := func(parts ...string) bool {
			return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(path, part) })
		}

		if has(".clusterIP", ".nodePort", ".healthCheckNodePort") && fmt.Sprint(values[path]) != fmt.Sprint(given[path]) {
			values[path] = "chosen"
		}

		// The server drops a sidecar's restartPolicy unless it is Always, or a feature gate allows others.
		if has("initContainers") && strings.HasSuffix(path, "].restartPolicy") && values[path] != "Always" {
			return true
		}

		return has(".managedFields", ".ownerReferences", ".metadata.creationTimestamp", ".metadata.generation", "limit-ranger", "deprecated.daemonset") ||
			hasKeys && has(".labelSelector") || hasProfile && has(".securityContext") || has(".status.conditions") ||
			hasClass && has(".spec.priority", ".spec.preemptionPolicy") || hasRuntime && has(".spec.overhead")
	})

	return values
}

// leaves lists the scalars, and the empty maps other than those of metadata.
func leaves(object map[string]any) map[string]any {
	values := map[string]any{}

	for _, place := range placesIn(object, "") {
		switch value := place.value.(type) {
		case []any:
		case map[string]any:
			if len(value) == 0 {
				values[place.path] = "{}"
			}
		default:
			values[place.path] = value
		}
	}

	return values
}
