package webhook

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/fleetvet/fleetvet/internal/admission"
)

func malformedReviews() map[string][]byte {
	good := create(fleet()).body()

	return map[string][]byte{
		"empty":             nil,
		"not JSON":          []byte("kind: AdmissionReview"),
		"null":              []byte("null"),
		"a list":            []byte("[]"),
		"cut short":         good[:len(good)/2],
		"two in a row":      bytes.Repeat(good, 2),
		"a bare object":     fleet(),
		"deeply nested":     bytes.Repeat([]byte("["), 100_000),
		"an old version":    merge(good, "apiVersion: admission.k8s.io/v1beta1"),
		"no request":        merge(good, "request: null"),
		"no uid":            merge(good, "request: {uid: null}"),
		"no operation":      merge(good, "request: {operation: null}"),
		"an odd operation":  merge(good, "request: {operation: PATCH}"),
		"no object":         merge(good, "request: {object: null}"),
		"a scalar object":   merge(good, "request: {object: 7}"),
		"a kindless object": merge(good, "request: {object: {kind: null}}"),
	}
}

func TestMalformedReviewsAreRefused(t *testing.T) {
	h := newHook(t, "{}")

	for name, body := range malformedReviews() {
		if got := h.post("/validate", body); got.Code != http.StatusBadRequest {
			t.Errorf("%s: %d %s", name, got.Code, got.Body)
		}
	}

	recorder := httptest.NewRecorder()
	if h.ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/validate", bytes.NewReader(create(fleet()).body()))); recorder.Code != http.StatusUnsupportedMediaType {
		t.Errorf("without a Content-Type: %d", recorder.Code)
	}
}

func TestTheSizeLimit(t *testing.T) {
	h, good := newHook(t, "{}"), create(fleet()).body()
	full := slices.Concat(good, bytes.Repeat([]byte(" "), 7<<20-len(good)))

	readAnswer(t, h.post("/validate", full).Body.Bytes()).expect(t, "admitted")

	for name, body := range map[string]io.Reader{
		"declared": bytes.NewReader(append(full, ' ')),
		"chunked":  io.MultiReader(bytes.NewReader(full), strings.NewReader(" ")),
	} {
		request, recorder := httptest.NewRequest(http.MethodPost, "/validate", body), httptest.NewRecorder()
		request.Header.Set("Content-Type", "application/json")

		if h.ServeHTTP(recorder, request); recorder.Code != http.StatusRequestEntityTooLarge {
			t.Errorf("%s: %d", name, recorder.Code)
		}
	}

	if !h.limits.buffered.TryAcquire(maxBuffered) {
		t.Error("a request kept its share of the buffer")
	}
}

func TestWorkInFlightIsBounded(t *testing.T) {
	h, body := newHook(t, "{}"), create(fleet()).body()

	for name, exhaust := range map[string]func() (release func()){
		"slots": func() func() {
			must(0, h.limits.slots.free.Acquire(t.Context(), h.limits.slots.total))

			return func() { h.limits.slots.free.Release(h.limits.slots.total) }
		},
		"buffer": func() func() {
			h.limits.buffered.TryAcquire(maxBuffered - 100)

			return func() { h.limits.buffered.Release(maxBuffered - 100) }
		},
	} {
		release := exhaust()
		if got := h.post("/validate?timeout=50ms", body); got.Code != http.StatusServiceUnavailable {
			t.Errorf("out of %s: %d %s", name, got.Code, got.Body)
		}

		release()
		h.ask(t, create(fleet())).expect(t, "admitted")
	}
}

func TestAnEvaluationThatCannotBeInterruptedKeepsItsSlot(t *testing.T) {
	unblock := make(chan struct{})
	h := faultyHook(func() { <-unblock })

	readAnswer(t, h.post("/validate?timeout=500ms", create(fleet()).body()).Body.Bytes()).expect(t, "denied", "timeout ran out")

	if h.limits.slots.free.TryAcquire(h.limits.slots.total) {
		t.Fatal("the slot was released before the work ended")
	}

	close(unblock)
	must(0, h.limits.slots.free.Acquire(t.Context(), h.limits.slots.total))
}

func TestAnObjectOfTooManyValues(t *testing.T) {
	withNotes := func(notes string) []byte { return mergeJSON(fleet(), []byte(`{"status": {"notes": `+notes+`}}`)) }
	zeros := strings.Repeat("0,", admission.MaxValues)
	h, huge := newHook(t, "{}"), withNotes("["+zeros+"0]")

	h.ask(t, create(huge)).expect(t, "denied", "more than 250000 values")
	h.ask(t, update(huge, huge)).expect(t, "warned", "as before")
	newHook(t, "{match: {labelSelector: {matchLabels: {tier: gold}}}}").ask(t, create(huge)).expect(t, "denied")
	newHook(t, "{rules: {input: dryrun}}", `deny contains "no" if input.spec.replicas > 9`).ask(t, create(huge)).expect(t, "denied", "cannot be read")
}

func TestMetricsAndLogs(t *testing.T) {
	h := newHook(t, "{rules: {house: dryrun}}")
	h.ask(t, create(fleet()))
	h.ask(t, create(fleet(badLabel, overfull)))
	h.ask(t, create(fleet("replicas: 4321")))
	h.ask(t, update(fleet(badLabel), fleet(badLabel)))
	h.ask(t, create(live("gameserver")).by(controller))
	h.post("/validate", []byte(`{"request": {"dryRun": 4321}}`))

	page := httptest.NewRecorder()
	promhttp.HandlerFor(h.metrics.registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))

	contains(t, page.Body.String(),
		`fleetvet_admission_requests_total{outcome="allowed"} 3`,
		`fleetvet_admission_requests_total{outcome="denied"} 1`,
		`fleetvet_admission_requests_total{outcome="exempt"} 1`,
		`fleetvet_admission_requests_total{outcome="malformed"} 1`,
		`fleetvet_admission_requests_total{outcome="error"} 0`,
		`fleetvet_admission_findings_total{outcome="deny",rule="metadata/labels"} 1`,
		`fleetvet_admission_findings_total{outcome="existing",rule="metadata/labels"} 1`,
		`fleetvet_admission_findings_total{outcome="warn",rule="numbers/count-above-capacity"} 1`,
		`fleetvet_admission_findings_total{outcome="dryrun",rule="house/replicas"} 1`,
		"fleetvet_admission_duration_seconds_count 6", "fleetvet_admission_in_flight 0")

	lines := strings.Split(strings.TrimSpace(h.logs.String()), "\n")
	if len(lines) != 3 {
		t.Fatalf("want the denial, the dry run and the refusal:\n%s", h.logs)
	}

	contains(t, lines[0], `"outcome":"denied"`, `"kind":"Fleet","namespace":"games","name":"arena","user":"dana"`,
		`{"rule":"metadata/labels","field":"spec.template.metadata.labels[build]","outcome":"deny"}`)
	contains(t, lines[1], `"allowed":true`, `{"rule":"house/replicas","field":"spec.replicas","outcome":"dryrun"}`)

	for _, line := range lines {
		if _, line, _ = strings.Cut(line, `"level"`); strings.Contains(line, "1.4+eu") || strings.Contains(line, "4321") {
			t.Errorf("the log quotes an object: %s", line)
		}
	}
}

// FuzzHandler holds that any body gets a refusal or a well-formed verdict, and that the rules never fail on one.
func FuzzHandler(f *testing.F) {
	for _, body := range malformedReviews() {
		f.Add(body)
	}

	for _, r := range []review{
		create(fleet()), create(fleet(badLabel, overfull)), update(fleet(badLabel), fleet(badLabel, "replicas: 1e30")),
		scale("fleets", 3, 0), create(live("set")), update(live("pod"), live("fleet")),
		create([]byte(`{"spec": ` + strings.Repeat("[", 600) + strings.Repeat("]", 600) + `}`)),
		create([]byte(`{"apiVersion": "v1", "kind": "Pod", "kind": "Pod", "metadata": {"labels": {"a": 1e999}}}`)),
	} {
		f.Add(r.body())
	}

	h := newHook(f, "{}")

	f.Fuzz(func(t *testing.T, body []byte) {
		got := h.post("/validate", body)
		if got.Code == http.StatusBadRequest {
			return
		}

		var reply admissionv1.AdmissionReview
		if err := json.Unmarshal(got.Body.Bytes(), &reply); err != nil || reply.Response == nil {
			t.Fatalf("%d %s", got.Code, got.Body)
		}

		said := answer{reply.Response}
		if said.UID != must(decodeRequest(body)).UID || said.Allowed != (said.message() == "") ||
			strings.Contains(strings.Join(said.Warnings, ""), "\n") || strings.Contains(said.text(), "fleetvet could not evaluate") {
			t.Errorf("%s", got.Body)
		}
	})
}

func BenchmarkHandler(b *testing.B) {
	h, body := newHook(b, "{}"), create(live("fleet")).body()

	b.ReportAllocs()

	for b.Loop() {
		if got := h.post("/validate", body); got.Code != http.StatusOK {
			b.Fatal(got.Body)
		}
	}
}
