//go:build e2e

package e2e

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/yaml"
)

const hostSettings = `house: {requiredLabels: {team: red}, allowedRegistries: [registry.example], replicas: {max: 100}}
admission:
  exempt: {users: ["o'brien"], groups: [on-call]}
  match: {excludedNamespaces: [sandbox-*, lab]}
`

const (
	stockAllocator = "system:serviceaccount:agones-system:agones-allocator"
	sdkAccount     = "system:serviceaccount:games:agones-sdk"
)

// hostCase is a request that has a fault, so it is denied unless it is exempt. Its objects are YAML.
type hostCase struct {
	name, resource, subresource, namespace, user, group, old, object string

	exempt bool
}

func hostCases() []hostCase {
	pod := func(name, metadata, spec string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, %s}, spec: {containers: [%s], %s}}", name, metadata, gameContainer, spec)
	}
	fleet := func(name, replicas string) string {
		return strings.Replace(sampleFleet("labels: {team: red}", "replicas: "+replicas, gameContainer), "name: arena, namespace: games", "name: "+name, 1)
	}
	debug, owner, large := "ephemeralContainers: [{name: debug, image: busybox}]", ownedBy("agones.dev/v1", "GameServer"), fleet("new", "500")
	derived := func(metadata string) string {
		return strings.Replace(pod("new", metadata, ""), "registry.example", "other.example", 1)
	}
	server := func(name, labels, registry, state string) string {
		return fmt.Sprintf("{apiVersion: agones.dev/v1, kind: GameServer, metadata: {name: %s, labels: {%s}, %s}, status: {state: %s},"+
			" spec: {template: {spec: {containers: [{name: game, image: %s/arena}]}}}}", name, labels, ownedBy("agones.dev/v1", "GameServerSet"), state, registry)
	}
	const team, allowed, foreign = "team: red", "registry.example", "other.example"

	return []hostCase{
		{name: "a forged owner", resource: "gameservers", object: server("new", team, foreign, "Ready")},
		{name: "a forged owner and no label", resource: "gameservers", object: server("new", "", allowed, "Ready")},
		{name: "a set's GameServer", resource: "gameservers", user: stockController, object: server("new", "", foreign, "Ready"), exempt: true},
		{
			name: "the SDK", resource: "gameservers", user: sdkAccount, exempt: true,
			old: server("g", team, foreign, "Ready"), object: server("g", team+", agones.dev/sdk-map: dunes", foreign, "Shutdown"),
		},
		{name: "its account, an image", resource: "gameservers", user: sdkAccount, old: server("h", team, allowed, "Ready"), object: server("h", team, foreign, "Ready")},
		{name: "its account, a label", resource: "gameservers", user: sdkAccount, old: server("i", team, allowed, "Ready"), object: server("i", "team: blue", allowed, "Ready")},
		{
			name: "the allocator", resource: "gameservers", user: stockAllocator, exempt: true,
			old: server("j", team, allowed, "Ready"), object: server("j", "team: blue", allowed, "Allocated"),
		},
		{name: "a Fleet", resource: "fleets", object: large},
		{name: "an update", resource: "fleets", old: fleet("a", "1"), object: fleet("a", "500")},
		{name: "the autoscaler", resource: "fleets", user: stockController, old: fleet("b", "1"), object: fleet("b", "500"), exempt: true},
		{name: "a status", resource: "fleets", subresource: "status", old: fleet("c", "1"), object: fleet("c", "500"), exempt: true},
		{name: "an exempt user", resource: "fleets", user: "o'brien", object: large, exempt: true},
		{name: "an exempt group", resource: "fleets", group: "on-call", object: large, exempt: true},
		{name: "an excluded namespace", resource: "fleets", namespace: "lab", object: large, exempt: true},
		{name: "an excluded pattern", resource: "fleets", namespace: "sandbox-1", object: large, exempt: true},
		{name: "a GameServer's Pod", resource: "pods", user: stockController, object: derived(owner), exempt: true},
		{name: "a Pod with a forged owner", resource: "pods", object: derived("labels: {team: red}, " + owner)},
		{name: "another owner's Pod", resource: "pods", user: stockController, object: derived(ownedBy("example.com/v1", "GameServer"))},
		{name: "a debug container", resource: "pods", subresource: "ephemeralcontainers", old: pod("d", "", ""), object: pod("d", "", debug)},
		{name: "one in a GameServer's Pod", resource: "pods", subresource: "ephemeralcontainers", old: pod("e", owner, ""), object: pod("e", owner, debug)},
		{
			name: "an eviction", resource: "pods", subresource: "eviction", exempt: true,
			old: pod("f", "", ""), object: "{apiVersion: policy/v1, kind: Eviction, metadata: {name: f}}",
		},
	}
}

func (c hostCase) gvr() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: map[string]string{"fleets": "agones.dev", "gameservers": "agones.dev"}[c.resource], Version: "v1", Resource: c.resource}
}

func (c hostCase) isUpdate() bool { return c.old != "" && c.subresource != "eviction" }

func (c hostCase) parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()

	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(text), object); err != nil {
		t.Fatal(err)
	}

	object.SetNamespace(cmp.Or(c.namespace, "games"))

	return object
}

func (c hostCase) review(t *testing.T) string {
	t.Helper()

	object, gvr := c.parse(t, c.object), c.gvr()
	kind := object.GroupVersionKind()
	request := map[string]any{
		"uid": "1", "operation": "CREATE", "namespace": object.GetNamespace(), "subResource": c.subresource, "object": object,
		"userInfo": map[string]any{"username": cmp.Or(c.user, "dana"), "groups": []string{cmp.Or(c.group, "players")}},
		"kind":     map[string]string{"group": kind.Group, "version": kind.Version, "kind": kind.Kind},
		"resource": map[string]string{"group": gvr.Group, "version": gvr.Version, "resource": gvr.Resource},
	}

	if c.isUpdate() {
		// Only a Pod that is stored may have ephemeral containers.
		old := c.parse(t, c.old)
		old.SetUID("1")
		object.SetUID("1")

		request["operation"], request["oldObject"] = "UPDATE", old
	}

	text, err := json.Marshal(map[string]any{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
	if err != nil {
		t.Fatal(err)
	}

	return string(text)
}

// send makes the request as a server-side dry run.
func (c hostCase) send(t *testing.T, g *guardedCluster) error {
	t.Helper()

	config, object := rest.CopyConfig(g.config), c.parse(t, c.object)
	config.Impersonate = rest.ImpersonationConfig{UserName: cmp.Or(c.user, "dana"), Groups: []string{"system:masters", cmp.Or(c.group, "players")}}
	client := dynamic.NewForConfigOrDie(config).Resource(c.gvr()).Namespace(object.GetNamespace())

	if !c.isUpdate() {
		_, err := client.Create(t.Context(), object, metav1.CreateOptions{DryRun: []string{"All"}}, strings.Fields(c.subresource)...)

		return err
	}

	patch, err := object.MarshalJSON()
	if err == nil {
		_, err = client.Patch(t.Context(), object.GetName(), "application/merge-patch+json", patch,
			metav1.PatchOptions{DryRun: []string{"All"}}, strings.Fields(c.subresource)...)
	}

	return err
}

// ask sends a review straight to the webhook, once that is up.
func (g *guardedCluster) ask(t *testing.T, review string) *admissionv1.AdmissionResponse {
	t.Helper()

	pool, err := cert.NewPool(g.path("ca.crt"))
	if err != nil {
		t.Fatal(err)
	}

	client := &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: pool, ServerName: "fleetvet.fleetvet-system.svc"}, DisableKeepAlives: true,
	}}

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		response, err := client.Post("https://"+loopback+":"+g.port+"/validate", "application/json", strings.NewReader(review))
		if err != nil && time.Now().Before(deadline) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}

		var reply admissionv1.AdmissionReview
		if err := cmp.Or(json.NewDecoder(response.Body).Decode(&reply), response.Body.Close()); err != nil {
			t.Fatal(err)
		}

		return reply.Response
	}
}

func TestTheHostsAgreeOnExemptions(t *testing.T) {
	g, cases := startGuardedCluster(t), hostCases()
	stored := []string{"{apiVersion: v1, kind: Namespace, metadata: {name: lab}}", "{apiVersion: v1, kind: Namespace, metadata: {name: sandbox-1}}"}

	for _, next := range cases {
		if next.old != "" {
			stored = append(stored, next.old)
		}
	}

	g.admits(t, "# objects\n"+strings.Join(stored, "\n---\n"), "create", "-f", "-")
	g.apply(t, g.export(t, hostSettings, "--resource=pods,pods/eviction,fleets.agones.dev/status"))
	g.mount(t)

	// While the webhook is down, a request goes through only if the API server leaves it out.
	t.Run("matchConditions", func(t *testing.T) {
		g.awaitAnswer(t, arenaFleet("probe"), webhookIsDown)

		for _, next := range cases {
			if err := next.send(t, g); (err == nil) != next.exempt || err != nil && !strings.Contains(err.Error(), webhookIsDown) {
				t.Errorf("%s: %v", next.name, err)
			}
		}
	})

	t.Run("webhook", func(t *testing.T) {
		g.serve(t)

		for _, next := range cases {
			if got := g.ask(t, next.review(t)); got.Allowed != next.exempt {
				t.Errorf("%s: %v", next.name, got)
			}
		}
	})

	t.Run("gator", func(t *testing.T) { agreesUnderGator(t, g, cases) })

	t.Run("a namespaceSelector", func(t *testing.T) {
		g.apply(t, g.export(t, "admission: {match: {namespaceSelector: {matchLabels: {guarded: 'yes'}}}}", "--previous-ca", g.path("ca.crt")))
		g.awaitAnswer(t, arenaFleet("probe"), "created")
		g.admits(t, "", "label", "namespace/games", "guarded=yes")
		g.awaitAnswer(t, arenaFleet("probe"), webhookIsDown)
	})

	for _, test := range []struct{ flag, phrase, spec string }{
		{"--kubernetes-version=1.31", "Kubernetes 1.31", "kind: Pod, apiVersion: v1, spec: {containers: [{name: a, image: a, env: [{name: 'a b'}]}]}"},
		{"--agones-version=1.53", "Agones 1.53", "kind: FleetAutoscaler, apiVersion: autoscaling.agones.dev/v1, " +
			"spec: {fleetName: a, policy: {type: Webhook, webhook: {url: 'https://scaler.example/scale'}}}"},
	} {
		for _, flags := range [][]string{nil, {test.flag}} {
			t.Run(fmt.Sprint(test.phrase, flags), func(t *testing.T) {
				g.apply(t, g.export(t, "", flags...))
				g.mount(t)
				g.serve(t)

				got := g.ask(t, hostCase{object: "{metadata: {name: a, uid: '1'}, " + test.spec + "}"}.review(t))
				if got.Allowed != (flags == nil) || flags != nil && !strings.Contains(got.Result.Message, test.phrase) {
					t.Error(got)
				}
			})
		}
	}
}

func agreesUnderGator(t *testing.T, g *guardedCluster, cases []hostCase) {
	t.Helper()

	stream := withConfiguration(t, strings.Replace(hostSettings, "match: {", "match: {kinds: [Fleet, GameServer, Pod, Eviction], ", 1), "export", "gatekeeper").stdout
	g.write(t, "template.yaml", exportedObject(t, stream, "fleetvethouse"))
	g.write(t, "constraint.yaml", exportedObject(t, stream, "fleetvet-house-deny"))

	suite := []byte("apiVersion: test.gatekeeper.sh/v1alpha1\nkind: Suite\ntests:\n- name: hosts\n  template: template.yaml\n  constraint: constraint.yaml\n  cases:\n")

	for i, next := range cases {
		g.write(t, fmt.Sprintf("%d.json", i), next.review(t))
		suite = fmt.Appendf(suite, "  - {name: %q, object: %d.json, assertions: [{violations: %d}]}\n", next.name, i, map[bool]int{false: 1}[next.exempt])
	}

	g.write(t, "suite.yaml", string(suite))

	result := run(t, exec.Command(tool(t, "gator"), "verify", "-v", g.path("suite.yaml")))
	if result.code != 0 || strings.Count(result.stdout, "--- PASS") != len(cases)+1 {
		t.Errorf("%s%s", result.stdout, result.stderr)
	}
}
