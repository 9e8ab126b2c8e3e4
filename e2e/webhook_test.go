//go:build e2e

package e2e

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/cert"
)

const (
	webhookSettings = "house: {replicas: {max: 100}}\n"
	deniedByWebhook = `admission webhook "fleetvet.fleetvet-system.svc" denied the request`
	webhookIsDown   = "failed calling webhook"
)

var asAgones = []string{"--as=system:serviceaccount:agones-system:agones-controller", "--as-group=system:masters"}

// arenaFleet is a valid Fleet, with pairs of old and new text replaced.
func arenaFleet(name string, changes ...string) string {
	return strings.NewReplacer(changes...).Replace(`apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: ` + name + `
  finalizers: []
spec:
  replicas: 3
  template:
    metadata:
      labels: {build: b1}
    spec:
      counters:
        rooms: {count: 0, capacity: 8}
      template:
        spec:
          containers:
          - {name: game, image: "registry.example/arena:2.4"}
`)
}

func invalidFleet(name string) string {
	return arenaFleet(name, "b1", "1.4+eu", "finalizers: []", "finalizers: [example.com/keep]")
}

// derivedObject is one of Agones' own making, with an unknown field that only an exemption lets through.
func derivedObject(t *testing.T, file, name string) string {
	t.Helper()

	data, err := os.ReadFile(filepath.Join("..", "testdata", "corpus", "live", file))
	if err != nil {
		t.Fatal(err)
	}

	text := regexp.MustCompile(`(?m)^  (resourceVersion|name): .*\n`).ReplaceAllString(string(data), "")
	text = strings.Replace(text, "\nmetadata:\n", "\nmetadata:\n  name: "+name+"\n", 1)

	return strings.Replace(text, "\nspec:\n", "\nspec:\n  colour: red\n", 1)
}

func TestWebhook(t *testing.T) {
	g := startGuardedCluster(t)
	g.admits(t, invalidFleet("legacy")+"---\n"+invalidFleet("leaving"), "apply", "-f", "-")

	g.apply(t, g.export(t, webhookSettings))
	g.mount(t)
	g.serve(t)
	g.awaitAnswer(t, invalidFleet("probe"), deniedByWebhook)

	// Each step leaves the cluster as the next one needs it.
	for _, step := range []struct {
		name string
		run  func(*testing.T, *guardedCluster)
	}{
		{"verdicts", webhookVerdicts},
		{"warnings", webhookWarnings},
		{"rounding on apply", webhookRounding},
		{"rounding by a mutator", webhookBehindAMutator},
		{"an invalid object", webhookTrapsNothing},
		{"the manifests", webhookManifests},
		{"rotation under traffic", webhookRotation},
		{"a forged owner", webhookForgedOwner},
		{"updates", webhookUpdates},
		{"an outage", webhookOutage},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(t, g) }) {
			return
		}
	}
}

func webhookVerdicts(t *testing.T, g *guardedCluster) {
	t.Helper()

	g.admits(t, arenaFleet("good"), "apply", "-f", "-")
	g.admits(t, arenaFleet("good-too"), "apply", "--server-side", "-f", "-")
	g.admits(t, arenaFleet("", "name: \n", "generateName: arena-\n"), "create", "-f", "-")

	bad := arenaFleet("bad", "b1", "1.4+eu", "replicas: 3", "replicas: 500")
	faults := []string{deniedByWebhook + ": Fleet games/bad has 2 faults:\n- spec.replicas: ", "\n- spec.template.metadata.labels[build]: ", "[metadata/labels]"}

	t.Log("\n" + g.answers(t, 1, faults, bad, "apply", "-f", "-"))
	g.answers(t, 1, faults, bad, "create", "--dry-run=server", "-f", "-")
	g.answers(t, 1, []string{"NotFound"}, "", "get", "fleet/bad")
	g.answers(t, 1, []string{"has 1 new fault"}, arenaFleet("good", "b1", "1.4+eu"), "apply", "-f", "-")

	g.admits(t, "", "scale", "fleet/good", "--replicas=100")
	g.answers(t, 1, []string{deniedByWebhook, "[house/replicas]"}, "", "scale", "fleet/good", "--replicas=101")
	g.admits(t, "", "patch", "fleet/good", "--subresource=status", "--type=merge", "-p", `{"status": {"replicas": 101, "colour": "red"}}`)
	g.admits(t, "", "delete", "fleet/good-too")

	// The schema comes first, so the webhook never hears of this one.
	if said := g.answers(t, 1, []string{"spec.replicas"}, arenaFleet("huge", "replicas: 3", "replicas: 9223372036854775808"),
		"create", "-f", "-"); strings.Contains(said, deniedByWebhook) {
		t.Error(said)
	}

	if logs := g.logs(t); !strings.Contains(logs, `"serverDryRun":true`) || strings.Contains(logs, "1.4+eu") {
		t.Errorf("want the dry run and no value in the log:\n%s", logs)
	}
}

func webhookWarnings(t *testing.T, g *guardedCluster) {
	t.Helper()

	const warning = "Warning: spec.template.spec.counters.rooms.count: count 9 is above the capacity of 8"

	g.answers(t, 0, []string{warning}, arenaFleet("overfull", "count: 0", "count: 9"), "create", "-f", "-")
	g.answers(t, 1, []string{warning, deniedByWebhook}, arenaFleet("both", "count: 0", "count: 9", "b1", "1.4+eu"), "create", "-f", "-")

	var counters strings.Builder
	for i := range 60 {
		fmt.Fprintf(&counters, "c%d: {count: 9, capacity: 8}\n        ", i)
	}

	said := g.answers(t, 0, []string{"more; fleetvet check"}, arenaFleet("many", "rooms:", counters.String()+"rooms:"), "create", "-f", "-")
	if shown := strings.Count(said, "[numbers/count-above-capacity]"); !strings.Contains(said, fmt.Sprintf("and %d more", 60-shown)) {
		t.Errorf("a warning was lost:\n%s", said)
	}
}

func webhookRounding(t *testing.T, g *guardedCluster) {
	t.Helper()

	g.admits(t, arenaFleet("counted"), "apply", "-f", "-")

	for written, arrived := range map[string]string{"8611686018427387904": "8611686018427388000", "9007199254740993": "9007199254740992"} {
		both := fmt.Sprintf("applied as %s but arrived as %s", written, arrived)

		fleet := arenaFleet("counted", "capacity: 8", "capacity: "+written, "replicas: 3", "replicas: 1")

		said := g.answers(t, 1, []string{"has 1 new fault", both}, fleet, "apply", "-f", "-")
		if strings.Contains(said, "Warning") {
			t.Errorf("one mistake gave more:\n%s", said)
		}
	}

	g.admits(t, arenaFleet("counted", "capacity: 8", "capacity: 9007199254740991"), "apply", "-f", "-")
	g.answers(t, 1, []string{"capacity 9223372036854775807 becomes"}, arenaFleet("exact", "capacity: 8", "capacity: 9223372036854775807"), "create", "-f", "-")
}

// A validating webhook sees only what the mutators leave, so the annotation is the one witness.
func webhookBehindAMutator(t *testing.T, g *guardedCluster) {
	t.Helper()

	mutator := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
			t.Error(err)

			return
		}

		review.Request, review.Response = nil, &admissionv1.AdmissionResponse{
			UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
			Patch: []byte(`[{"op": "replace", "path": "/spec/template/spec/counters/rooms/capacity", "value": 8611686018427388000}]`),
		}

		w.Header().Set("Content-Type", "application/json")

		if err := json.NewEncoder(w).Encode(review); err != nil {
			t.Error(err)
		}
	}))
	defer mutator.Close()

	g.admits(t, fmt.Sprintf(`apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: rounder}
webhooks:
- name: rounder.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {url: %q, caBundle: %s}
  matchConditions: [{name: chosen, expression: "object.metadata.name == 'mutated'"}]
  rules: [{apiGroups: [agones.dev], apiVersions: [v1], resources: [fleets], operations: [CREATE]}]
`, mutator.URL, base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: mutator.Certificate().Raw}))),
		"create", "-f", "-")

	fleet := arenaFleet("mutated", "capacity: 8", "capacity: 8611686018427387904", "replicas: 3", "replicas: 1")
	g.awaitAnswer(t, fleet, "Warning: spec.template.spec.counters.rooms.capacity: capacity 8611686018427388000 is beyond 2^53")
	g.answers(t, 1, []string{"applied as 8611686018427387904 but arrived as 8611686018427388000"}, fleet, "apply", "-f", "-")
	g.admits(t, "", "delete", "mutatingwebhookconfiguration/rounder")
}

func webhookTrapsNothing(t *testing.T, g *guardedCluster) {
	t.Helper()

	old := []string{"Warning: as before, spec.template.metadata.labels[build]"}

	g.admits(t, "", "scale", "fleet/legacy", "--replicas=9")
	g.answers(t, 0, old, "", "patch", "fleet/legacy", "--type=merge", "-p", `{"spec": {"replicas": 10}}`)
	g.answers(t, 1, append(old, "has 1 new fault"), "", "patch", "fleet/legacy", "--type=merge", "-p", `{"spec": {"replicas": 101}}`)
	finalizeFleet(t, g, "legacy")
}

func finalizeFleet(t *testing.T, g *guardedCluster, name string) {
	t.Helper()

	g.admits(t, "", "delete", "fleet", name, "--wait=false")
	g.admits(t, "", "patch", "fleet", name, "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	g.answers(t, 1, []string{"NotFound"}, "", "get", "fleet", name)
}

func webhookManifests(t *testing.T, g *guardedCluster) {
	t.Helper()

	// Under this label the API server warns of a Deployment whose Pods are not locked down.
	g.admits(t, "apiVersion: v1\nkind: Namespace\nmetadata: {name: guard, labels: {pod-security.kubernetes.io/warn: restricted}}", "apply", "-f", "-")
	g.write(t, "own.rego", "package main\n\ndeny contains \"frozen\" if input.metadata.labels.frozen\n")

	for _, flags := range [][]string{
		{},
		{"--cert-manager", "--failure-policy=Ignore", "--resource=pods,deployments.apps/scale", "--policy", g.path("own.rego")},
	} {
		manifests := g.export(t, "admission: {agones: {serviceAccount: agones/controller}}", append(flags, "--namespace=guard")...)
		if got := g.kubectl(t, manifests, "apply", "--dry-run=server", "-f", "-"); got.code != 0 || got.stderr != "" {
			t.Errorf("%v: %s", flags, got.stderr)
		}

		check := exec.CommandContext(t.Context(), fleetvet(t), "check", "--fail-on-warn", "-")
		check.Stdin = strings.NewReader(manifests)

		if got := run(t, check); got.code != 0 {
			t.Errorf("%v: %s%s", flags, got.stdout, got.stderr)
		}
	}
}

func webhookRotation(t *testing.T, g *guardedCluster) {
	t.Helper()

	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	fleets := dynamic.NewForConfigOrDie(g.config).Resource(schema.GroupVersionResource{Group: "agones.dev", Version: "v1", Resource: "fleets"})
	sent, failure := 0, make(chan error, 1)

	go func() {
		var err error

		for ; err == nil && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			patch := fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, sent%100)
			_, err = fleets.Namespace("games").Patch(t.Context(), "good", types.MergePatchType, patch, metav1.PatchOptions{})
			sent++
		}

		failure <- err
	}()

	g.apply(t, g.export(t, webhookSettings, "--previous-ca", g.path("ca.crt")))
	g.mount(t)

	// The bundle begins with the new authority. Once that alone vouches for the server, the old one can go.
	authorities, err := cert.CertsFromFile(g.path("ca.crt"))
	if err != nil || len(authorities) != 2 {
		t.Fatalf("want two authorities, got %d: %v", len(authorities), err)
	}

	newOnly := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: authorities[0].Raw})
	awaitCertificate(t, loopback+":"+g.port, newOnly)

	// A changed bundle makes the API server connect afresh, and the new name shows when it has arrived.
	g.admits(t, "", "patch", "validatingwebhookconfiguration/fleetvet", "--type=json", "-p", fmt.Sprintf(
		`[{"op": "replace", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}, {"op": "replace", "path": "/webhooks/0/name", "value": "rotated.example.com"}]`,
		base64.StdEncoding.EncodeToString(newOnly)))
	g.awaitAnswer(t, invalidFleet("probe"), `"rotated.example.com" denied`)
	stop()

	if err := <-failure; err != nil || sent < 10 {
		t.Errorf("after %d updates: %v", sent, err)
	}

	t.Logf("%d updates went through during the rotation", sent)
}

func awaitCertificate(t *testing.T, addr string, authority []byte) {
	t.Helper()

	pool, err := cert.NewPoolFromBytes(authority)
	if err != nil {
		t.Fatal(err)
	}

	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		var conn *tls.Conn
		if conn, err = tls.Dial("tcp", addr, &tls.Config{RootCAs: pool, ServerName: "fleetvet.fleetvet-system.svc"}); err == nil {
			err = conn.Close()

			break
		}
	}

	if err != nil {
		t.Fatalf("the new certificate is not served: %v", err)
	}
}

func webhookForgedOwner(t *testing.T, g *guardedCluster) {
	t.Helper()

	// An apply would keep the renamed webhook of the last step beside the new one.
	g.admits(t, "", "delete", "validatingwebhookconfiguration/fleetvet")
	g.apply(t, g.export(t, webhookSettings, "--previous-ca", g.path("ca.crt"), "--resource=pods"))
	g.mount(t)

	for _, file := range []string{"gameserver.yaml", "set.yaml"} {
		g.awaitAnswer(t, derivedObject(t, file, "forged"), deniedByWebhook)
		g.admits(t, derivedObject(t, file, "genuine"), append(asAgones, "create", "-f", "-")...)
	}

	large := strings.Replace(derivedObject(t, "set.yaml", "large"), "  colour: red\n", "", 1)
	large = regexp.MustCompile(`(?m)^  replicas: .*$`).ReplaceAllString(large, "  replicas: 500")
	g.answers(t, 1, []string{deniedByWebhook, "[house/replicas]"}, large, "create", "-f", "-")
	g.admits(t, large, append(asAgones, "create", "-f", "-")...)
}

// patchAs returns kubectl's arguments for a merge patch by a user whom RBAC does not stop.
func patchAs(user, object, patch string) []string {
	return []string{"--as=" + user, "--as-group=system:masters", "patch", object, "--type=merge", "-p", patch}
}

func webhookUpdates(t *testing.T, g *guardedCluster) {
	t.Helper()

	const server = "gameserver/genuine"

	g.admits(t, "", patchAs(sdkAccount, server, `{"metadata": {"labels": {"agones.dev/sdk-map": "dunes"}}}`)...)
	g.admits(t, "", patchAs(stockAllocator, server, `{"metadata": {"labels": {"mode": "duel"}}}`)...)
	g.answers(t, 0, []string{"as before"}, "", "label", server, "debug=true")
	g.answers(t, 1, []string{deniedByWebhook, "has 1 new fault"}, "", patchAs(sdkAccount, server, `{"spec": {"scheduling": "Tight"}}`)...)

	// A finalizer keeps an object terminating for as long as its owner likes.
	g.admits(t, arenaFleet("lingering", "finalizers: []", "finalizers: [example.com/keep]"), "create", "-f", "-")
	g.admits(t, "", "delete", "fleet/lingering", "--wait=false")
	g.answers(t, 1, []string{deniedByWebhook}, "", patchAs("dana", "fleet/lingering", `{"spec": {"replicas": 500}}`)...)
	finalizeFleet(t, g, "lingering")
}

func webhookOutage(t *testing.T, g *guardedCluster) {
	t.Helper()

	if err := g.stop(); err != nil {
		t.Fatalf("SIGTERM: %v", err)
	}

	g.answers(t, 1, []string{webhookIsDown}, arenaFleet("blocked"), "create", "-f", "-")
	g.answers(t, 1, []string{webhookIsDown}, "", "run", "blocked", "--image=registry.example/a:1")

	// Scaling goes on, from the autoscaler down to the Pod.
	g.admits(t, "", append(asAgones, "patch", "fleet/good", "--type=merge", "-p", `{"spec": {"replicas": 200}}`)...)

	for _, file := range []string{"set.yaml", "gameserver.yaml", "pod.yaml"} {
		g.admits(t, derivedObject(t, file, "during"), append(asAgones, "create", "--validate=false", "-f", "-")...)
	}

	g.admits(t, "", patchAs(sdkAccount, "gameserver/during", `{"metadata": {"labels": {"agones.dev/sdk-map": "dunes"}}}`)...)
	g.admits(t, "", patchAs(stockAllocator, "gameserver/during", `{"metadata": {"labels": {"mode": "duel"}}}`)...)
	finalizeFleet(t, g, "leaving")

	// The API server hands a built-in kind to CEL in another form than a custom resource.
	g.admits(t, "", patchAs(stockController, "pod/during", `{"metadata": {"finalizers": ["example.com/keep"]}}`)...)
	g.admits(t, "", "delete", "pod/during", "--wait=false")
	g.admits(t, "", patchAs("dana", "pod/during", `{"metadata": {"finalizers": null}}`)...)

	for _, namespace := range []string{"fleetvet-system", "kube-system"} {
		g.admits(t, "", "run", "recovery", "--image=registry.example/fleetvet:1", "--namespace="+namespace)
	}

	g.admits(t, "", "delete", "validatingwebhookconfiguration/fleetvet")
	g.awaitAnswer(t, arenaFleet("free"), "created")
}
