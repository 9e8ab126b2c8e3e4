package webhook

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestTheOldObjectGetsItsShareOfTheTime(t *testing.T) {
	const source = `
many := numbers.range(1, 2000)
deny contains "never" if { input.metadata.labels.slow; some a in many; some b in many; some c in many; a + b + c < 0 }`

	h, slow := newHook(t, "{}", source), merge(fleet(), `metadata: {labels: {slow: "yes"}}`)
	ask := func(r review) answer { return readAnswer(t, h.post("/validate?timeout=1s", r.body()).Body.Bytes()) }

	ask(create(slow)).expect(t, "denied", "timeout ran out")
	ask(update(fleet(), slow)).expect(t, "denied", "timeout ran out")
	ask(update(slow, slow)).expect(t, "warned", "timeout ran out")
	ask(update(slow, merge(slow, "spec: {"+badLabel+"}"))).expect(t, "denied", "[metadata/labels]")
}

func TestOverloadIsShedWithoutWaiting(t *testing.T) {
	slots := newSlots(4)
	slots.record(100 * time.Millisecond)

	// Of 4 s a request may wait 2, and is taken if it expects under 1.5. A slot comes free every 25 ms.
	taken := 0
	for _, joined := slots.enqueue(1, 4*time.Second); joined && taken < 1000; _, joined = slots.enqueue(1, 4*time.Second) {
		taken++
	}

	if _, joined := slots.enqueue(1, 20*time.Second); taken != 59 || !joined {
		t.Errorf("the queue took %d; one with more time joined: %t", taken, joined)
	}

	if !slots.isFull(4*time.Second) || slots.isFull(20*time.Second) {
		t.Error("want a queue that is full for a request with 4 s, and not for one with 20 s")
	}

	h := newHook(t, "{}")
	h.limits.slots.record(time.Minute)
	h.ask(t, create(fleet())).expect(t, "admitted")
	must(0, h.limits.slots.free.Acquire(t.Context(), h.limits.slots.total))

	if got := h.post("/validate", create(fleet()).body()); got.Code != http.StatusServiceUnavailable || got.Header().Get("Connection") != "" {
		t.Errorf("want 503 on a connection that stays open, got %d %v", got.Code, got.Header())
	}

	// The body is over the size limit, so a 503 and not a 413 shows that the queue was asked first.
	h.limits.slots.enqueue(1, time.Hour)

	if got := h.post("/validate", make([]byte, maxBody+1)); got.Code != http.StatusServiceUnavailable {
		t.Errorf("want 503 from a full queue, got %d", got.Code)
	}
}

func TestAFindingWithoutAPathCannotGrow(t *testing.T) {
	h := newHook(t, "{}", `
deny contains "too many" if input.spec.replicas > 10
deny contains "name a team" if not input.metadata.labels.team`)
	sized := func(replicas int, more ...string) []byte {
		return merge(fleet(append(more, fmt.Sprint("replicas: ", replicas))...), "metadata: {labels: {team: red}}")
	}

	h.ask(t, update(sized(11), sized(90))).expect(t, "denied", "too many", "lower the replicas")
	h.ask(t, update(sized(90), sized(11))).expect(t, "warned", "as before, too many")
	h.ask(t, update(sized(90), sized(11, "scheduling: Packed"))).expect(t, "denied")
	h.ask(t, update(sized(11), merge(sized(11), "metadata: {labels: {a: b}}"))).expect(t, "warned")
	h.ask(t, scale("fleets", 11, 90)).expect(t, "denied", "has 1 fault", "too many")
	h.ask(t, scale("fleets", 90, 11)).expect(t, "warned", "as before, too many")
	h.ask(t, scale("fleets", 0, 9)).expect(t, "admitted")
}

func TestOldFaultsAreEnforcedAsConfigured(t *testing.T) {
	for action, want := range map[string]string{"deny": "denied", "warn": "warned", "dryrun": "admitted"} {
		h := newHook(t, "{existing: "+action+"}")
		h.ask(t, update(fleet(badLabel), fleet(badLabel, "replicas: 2"))).expect(t, want)
		h.ask(t, scale("fleets", 500, 150)).expect(t, want)
	}
}

func TestAnEvictionMeetsOnlyThePoliciesAboutIt(t *testing.T) {
	eviction := create([]byte(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "arena"}}`))
	eviction.SubResource = "eviction"

	newHook(t, "{}", `deny contains "name a team" if not input.metadata.labels.team`).ask(t, eviction).expect(t, "admitted")
	newHook(t, "{}", `deny contains "a match is on" if input.kind == "Eviction"`).ask(t, eviction).expect(t, "denied")
}

func TestALongAnswerKeepsWhatMatters(t *testing.T) {
	var counters, labels strings.Builder
	for i := range 300 {
		fmt.Fprintf(&counters, "c%d: {count: 9, capacity: 8},", i)
		fmt.Fprintf(&labels, `z%d: "a+b",`, i)
	}

	object := fleet("template: {spec: {counters: {"+counters.String()+"}, sdkServer: {logLevel: Loud}}}", "template: {metadata: {labels: {"+labels.String()+"}}}")

	denial := newHook(t, "{}").ask(t, create(object)).message()
	contains(t, denial, "logLevel", fmt.Sprintf("and %d more", 302-strings.Count(denial, "\n- ")))

	warnings := newHook(t, "{enforcement: warn}").ask(t, create(object)).Warnings
	if len(denial) > 16<<10 || !strings.Contains(warnings[1], "logLevel") || strings.Contains(strings.Join(warnings, ""), "count-above") {
		t.Errorf("a denial of %d bytes, and the warnings %q", len(denial), warnings)
	}
}

func TestThePlainPortServesMetricsAndNoReviews(t *testing.T) {
	t.Parallel()

	r := start(t)
	r.ask(t, create(fleet(badLabel)))
	r.ask(t, create(fleet(badLabel)).with(func(r *review) { r.DryRun = new(true) }))
	r.expectMetric(t, `fleetvet_admission_requests_total{outcome="denied"} 2`)
	r.expectMetric(t, `fleetvet_admission_server_dry_run_requests_total{outcome="denied"} 1`)
	r.expectMetric(t, `fleetvet_admission_server_dry_run_findings_total{outcome="deny",rule="metadata/labels"} 1`)

	for path, want := range map[string]int{"/healthz": 200, "/readyz": 200, "/metrics": 200, "/validate": 404} {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+r.plainAddr+path, nil))

		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}

		if must(0, response.Body.Close()); response.StatusCode != want {
			t.Errorf("GET %s: %d, want %d", path, response.StatusCode, want)
		}
	}
}
