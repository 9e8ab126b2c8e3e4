package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/admission"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/config"
)

const (
	controller = "system:serviceaccount:agones-system:agones-controller"

	badLabel = `template: {metadata: {labels: {build: "1.4+eu"}}}`
	overfull = `template: {spec: {counters: {rooms: {count: 9, capacity: 8}}}}`
)

// hook is a handler, with what it has logged.
type hook struct {
	*handler

	logs *lockedBuffer
}

// newHook takes the configuration's admission section, and any policies.
func newHook(tb testing.TB, section string, policies ...string) hook {
	tb.Helper()

	cfg := must(config.Parse("admission.yaml", []byte("house: {replicas: {min: 1, max: 100}}\nadmission: "+section)))

	var options checker.PolicyOptions

	for _, source := range policies {
		file := filepath.Join(tb.TempDir(), "policy.rego")
		write(tb, file, "package main\n"+source)
		options.Policies = append(options.Policies, file)
	}

	return hookWith(cfg, must(load.Checkers(tb.Context(), cfg, options))...)
}

func hookWith(cfg *config.Config, checkers ...checker.Checker) hook {
	logs, reviewer := &lockedBuffer{}, admission.NewReviewer(cfg, cfg.Target(), checkers)

	return hook{logs: logs, handler: &handler{
		reviewer: func() *admission.Reviewer { return reviewer },
		limits:   newLimits(), metrics: newMetrics(), log: slog.New(slog.NewJSONHandler(logs, nil)),
	}}
}

// faulty is the built-in rules, with a fault of the test's choosing before each check.
type faulty struct {
	checker.Checker
	fault func()
}

func faultyHook(fault func()) hook {
	return hookWith(&config.Config{}, faulty{Checker: must(rules.New(&config.Config{})), fault: fault})
}

func (f faulty) Check(ctx context.Context, request checker.Request) (checker.Verdict, error) {
	f.fault()

	return f.Checker.Check(ctx, request)
}

func write(tb testing.TB, name, content string) {
	tb.Helper()

	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
}

func (h hook) post(target string, body []byte) *httptest.ResponseRecorder {
	request, recorder := httptest.NewRequest(http.MethodPost, target, bytes.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/json")
	h.ServeHTTP(recorder, request)

	return recorder
}

func (h hook) ask(t *testing.T, r review) answer {
	t.Helper()

	return readAnswer(t, h.post("/validate", r.body()).Body.Bytes())
}

// review is a request by a user in the namespace games, unless changed.
type review struct{ admissionv1.AdmissionRequest }

func create(object []byte) review {
	return review{admissionv1.AdmissionRequest{
		UID: "uid-1", Operation: admissionv1.Create, Namespace: "games", Object: runtime.RawExtension{Raw: object},
	}}.by("dana")
}

func update(old, object []byte) review {
	const stored = `metadata: {resourceVersion: "7"}`

	r := create(merge(object, stored))
	r.Operation, r.OldObject.Raw = admissionv1.Update, merge(old, stored)

	return r
}

func scale(resource string, from, to int) review {
	object := func(replicas int) []byte {
		spec := "{}" // as the API server writes 0
		if replicas != 0 {
			spec = fmt.Sprintf("{replicas: %d}", replicas)
		}

		return merge([]byte("{}"), "{apiVersion: autoscaling/v1, kind: Scale, metadata: {name: arena}, spec: "+spec+"}")
	}

	r := update(object(from), object(to))
	r.Resource, r.SubResource = metav1.GroupVersionResource{Group: "agones.dev", Version: "v1", Resource: resource}, "scale"

	return r
}

func (r review) by(user string) review {
	r.UserInfo.Username = user

	return r
}

func (r review) with(change func(*review)) review {
	change(&r)

	return r
}

func (r review) body() []byte {
	return must(json.Marshal(admissionv1.AdmissionReview{TypeMeta: reviewType, Request: &r.AdmissionRequest}))
}

// fleet merges each piece of YAML into the spec of a valid Fleet.
func fleet(specs ...string) []byte {
	object := merge([]byte("{}"), `
apiVersion: agones.dev/v1
kind: Fleet
metadata: {name: arena}
spec: {replicas: 3, template: {spec: {template: {spec: {containers: [{name: game, image: "registry.example/arena:2.4"}]}}}}}`)

	for _, spec := range specs {
		object = merge(object, "spec: {"+spec+"}")
	}

	return object
}

// merge patches JSON with YAML. Maps are merged, and numbers stay text.
func merge(object []byte, patch string) []byte {
	return mergeJSON(object, must(yaml.YAMLToJSON([]byte(patch))))
}

func mergeJSON(object, patch []byte) []byte {
	if !bytes.HasPrefix(object, []byte("{")) || !bytes.HasPrefix(patch, []byte("{")) {
		return patch
	}

	var into, from map[string]json.RawMessage

	must(0, json.Unmarshal(object, &into))
	must(0, json.Unmarshal(patch, &from))

	for key, value := range from {
		if into[key] = mergeJSON(into[key], value); string(value) == "null" {
			delete(into, key)
		}
	}

	return must(json.Marshal(into))
}

type answer struct{ *admissionv1.AdmissionResponse }

// readAnswer checks all that the API server demands of a reply.
func readAnswer(t *testing.T, body []byte) answer {
	t.Helper()

	var reply admissionv1.AdmissionReview
	if err := json.Unmarshal(body, &reply); err != nil || reply.Response == nil {
		t.Fatalf("not a review: %.300s", body)
	}

	if reply.TypeMeta != reviewType || reply.Response.UID != "uid-1" || reply.Response.Patch != nil || reply.Request != nil {
		t.Fatalf("the API server would refuse %.300s", body)
	}

	return answer{reply.Response}
}

// String is "denied", "warned" or "admitted".
func (a answer) String() string {
	switch {
	case !a.Allowed:
		return "denied"
	case len(a.Warnings) > 0:
		return "warned"
	default:
		return "admitted"
	}
}

func (a answer) text() string { return a.message() + "\n" + strings.Join(a.Warnings, "\n") }

func (a answer) message() string {
	if a.Result == nil {
		return ""
	}

	return a.Result.Message
}

func (a answer) expect(t *testing.T, want string, phrases ...string) {
	t.Helper()

	if a.String() != want {
		t.Errorf("%s, want %s: %s", a, want, a.text())
	}

	contains(t, a.text(), phrases...)
}

func contains(t *testing.T, text string, phrases ...string) {
	t.Helper()

	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%.3000s", phrase, text)
		}
	}
}

type lockedBuffer struct {
	lock sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.lock.Lock()
	defer b.lock.Unlock()

	return b.text.Write(data)
}

func (b *lockedBuffer) String() string {
	b.lock.Lock()
	defer b.lock.Unlock()

	return b.text.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}

	return value
}
