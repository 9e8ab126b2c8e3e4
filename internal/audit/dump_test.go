package audit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
)

const storedFleet = `- apiVersion: agones.dev/v1
  kind: Fleet
  metadata: {name: f%d, namespace: games}
  spec:
    replicas: %d
    template: {spec: {template: {spec: {containers: [{name: game, image: "a.example/b:1"}]}}}}
`

func auditText(t *testing.T, text string) (*Result, error) {
	t.Helper()

	dump := &Dump{Paths: []string{"-"}, Stdin: strings.NewReader(text)}

	defer func() {
		if err := dump.Close(); err != nil {
			t.Error(err)
		}
	}()

	return Run(t.Context(), Options{Store: dump, Config: &config.Config{}})
}

func TestAFindingInALongDumpHasItsLine(t *testing.T) {
	const count = 3 * pieceSize / len(storedFleet)

	var items strings.Builder
	for i := range count {
		fmt.Fprintf(&items, storedFleet, i, count-2-i)
	}

	result, err := auditText(t, "apiVersion: v1\nitems:\n"+items.String()+"kind: List\n")
	if err != nil {
		t.Fatal(err)
	}

	if found := result.Findings; result.Objects != count || len(found) != 1 || found[0].At.Line != 6*count+1 {
		t.Errorf("%d objects, with %+v", result.Objects, found)
	}
}

func TestADumpIsNotKeptInMemory(t *testing.T) {
	const size = 32 << 20

	heap := func() int64 {
		var stats runtime.MemStats

		runtime.GC()
		runtime.ReadMemStats(&stats)

		return int64(stats.HeapAlloc)
	}

	item := `{"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": "` + strings.Repeat("x", 32<<10) + `"}}`

	for _, form := range [][3]string{
		{"apiVersion: v1\nitems:\n", "- " + item + "\n", "kind: List\n"},
		{`{"apiVersion": "v1", "items": [` + item, ",\n" + item, `], "kind": "List"}`},
		{"", "---\n" + item + "\n", ""},
	} {
		stream := []io.Reader{strings.NewReader(form[0])}
		for range size / len(item) {
			stream = append(stream, strings.NewReader(form[1]))
		}

		dump, before := &Dump{Paths: []string{"-"}, Stdin: io.MultiReader(append(stream, strings.NewReader(form[2]))...)}, heap()

		known, err := dump.survey(t.Context(), scope{})
		if err != nil {
			t.Fatal(err)
		}

		if grown := heap() - before; dump.Close() != nil || grown > size/16 {
			t.Errorf("%.30q keeps %d bytes", form[0], grown)
		}

		runtime.KeepAlive(known)
	}
}

func FuzzDump(f *testing.F) {
	f.Add("apiVersion: v1\nitems:\n" + fmt.Sprintf(storedFleet, 1, -1) + "kind: List\n")
	f.Add(`{"apiVersion": "v1", "kind": "SecretList", "items": [{"metadata": {"name": "a", "namespace": "b"}, "data": {"a": "?"}}]}`)
	f.Add("{apiVersion: v1, kind: Namespace, metadata: {name: a, labels: {b: c}}}\n---\n" +
		"{apiVersion: agones.dev/v1, kind: GameServer, metadata: {name: a, ownerReferences: [{apiVersion: agones.dev/v1, kind: GameServerSet, controller: true}]}}")
	f.Add("{apiVersion: autoscaling.agones.dev/v1, kind: FleetAutoscaler, metadata: {name: a, managedFields: []}, spec: {fleetName: b}, status: {}}")

	f.Fuzz(func(t *testing.T, text string) {
		result, err := auditText(t, text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "-") {
				t.Fatalf("the error names no file: %v", err)
			}

			return
		}

		if err := result.WriteText(io.Discard, true); err != nil || strings.Contains(result.Summary(true), "panic") {
			t.Fatalf("%v\n%s", err, result.Summary(true))
		}
	})
}

func TestNamespacesKeepTheirObjectsApart(t *testing.T) {
	const autoscaler = "- {apiVersion: autoscaling.agones.dev/v1, kind: FleetAutoscaler, metadata: {name: %s, namespace: %s},\n" +
		"   spec: {fleetName: f1, policy: {type: Buffer, buffer: {bufferSize: 1, maxReplicas: 9}}}}\n"

	fleet := fmt.Sprintf(storedFleet, 1, 3)

	result, err := auditText(t, "apiVersion: v1\nkind: List\nitems:\n"+fleet+strings.Replace(fleet, "games", "trials", 1)+
		fmt.Sprintf(autoscaler, "a", "games")+fmt.Sprintf(autoscaler, "b", "trials")+fmt.Sprintf(autoscaler, "c", "trials"))
	if err != nil {
		t.Fatal(err)
	}

	if found := result.Findings; len(found) != 1 || found[0].Object.String() != "FleetAutoscaler trials/c" || found[0].Action != acrossObjects {
		t.Errorf("got %+v", found)
	}
}

func TestTheActionDecidesTheSeverity(t *testing.T) {
	policy := filepath.Join(t.TempDir(), "policy.rego")
	if err := os.WriteFile(policy, []byte("package main\ndeny contains \"no\" if input.kind\n"), 0o600); err != nil {
		t.Fatal(err)
	}

	for settings, want := range map[string]string{
		"{enforcement: deny}":                           "1 error and 0 warnings",
		"{enforcement: dryrun}":                         "0 errors and 1 warning",
		"{rules: {main/deny: {match: {kinds: [Pod]}}}}": "1 finding outside the admission settings",
	} {
		cfg, err := config.Parse("fleetvet.yaml", []byte("rules: {main/deny: error}\nadmission: "+settings), policy)
		if err != nil {
			t.Fatal(err)
		}

		dump := &Dump{Paths: []string{"-"}, Stdin: strings.NewReader("apiVersion: v1\nkind: List\nitems:\n" + fmt.Sprintf(storedFleet, 1, 3))}

		result, err := Run(t.Context(), Options{Store: dump, Config: cfg, Policies: checker.PolicyOptions{Policies: []string{policy}}})
		if err := errors.Join(err, dump.Close()); err != nil {
			t.Fatal(err)
		}

		if got := result.Summary(false); !strings.Contains(got, want) {
			t.Errorf("under %s, want %q in:\n%s", settings, want, got)
		}
	}
}
