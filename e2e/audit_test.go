//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// runAudit gives the process no environment but its kubeconfig, so it can find no other cluster. It also returns the peak memory in MiB.
func runAudit(t *testing.T, server clientcmdapi.Cluster, token string, args ...string) (outcome, int64) {
	t.Helper()

	home := t.TempDir()
	kubeconfig := filepath.Join(home, "kubeconfig")

	err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:  map[string]*clientcmdapi.Cluster{"test": &server},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{"test": {Token: token}},
		Contexts:  map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
	}, kubeconfig)
	if err != nil {
		t.Fatal(err)
	}

	command := exec.CommandContext(t.Context(), fleetvet(t), append(args, "--context=test")...)
	command.Dir, command.Env = home, []string{"HOME=" + home, "KUBECONFIG=" + kubeconfig, "GOMAXPROCS=2"}
	got := run(t, command)

	peak := command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10 //nolint:forcetypeassert // it holds on Unix
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}

	return got, peak
}

func auditSays(t *testing.T, got outcome, code int, phrases ...string) {
	t.Helper()

	for _, phrase := range phrases {
		if got.code != code || !strings.Contains(got.stdout+got.stderr, phrase) {
			t.Errorf("want exit code %d and %q, got %d\n%.2000s\n%.2000s", code, phrase, got.code, got.stdout, got.stderr)
		}
	}
}

func smallFleet(name string, replicas int) string {
	return fmt.Sprintf(`{"apiVersion": "agones.dev/v1", "kind": "Fleet", "metadata": {"name": %q, "namespace": "games"}, "spec": {"replicas": %d,
		"template": {"spec": {"template": {"spec": {"containers": [{"name": "game", "image": "registry.example/arena:2.4"}]}}}}}}`, name, replicas)
}

func TestAuditCluster(t *testing.T) {
	const stored = 10_000

	g := startGuardedCluster(t)
	fleets := dynamic.NewForConfigOrDie(g.config).Resource(schema.GroupVersionResource{Group: "agones.dev", Version: "v1", Resource: "fleets"}).Namespace("games")

	// One in 500 has too many replicas, and the next has the most that is allowed.
	create := func(prefix string, i int, dryRun ...string) error {
		var object unstructured.Unstructured
		if err := object.UnmarshalJSON([]byte(smallFleet(fmt.Sprint(prefix, i), max(101-i%500, 1)))); err != nil {
			return err
		}

		_, err := fleets.Create(t.Context(), &object, metav1.CreateOptions{DryRun: dryRun})

		return err
	}

	var workers errgroup.Group

	workers.SetLimit(32)

	for i := range stored {
		workers.Go(func() error { return create("f", i) })
	}

	if err := workers.Wait(); err != nil {
		t.Fatal(err)
	}

	g.admits(t, derivedObject(t, "set.yaml", "derived"), "create", "-f", "-")
	g.apply(t, g.export(t, webhookSettings, "--audit-schedule=@daily"))
	g.mount(t)
	g.serve(t)
	g.awaitAnswer(t, invalidFleet("probe"), deniedByWebhook)

	// The process stands in for the CronJob, with its arguments and a token of its account.
	server := clientcmdapi.Cluster{Server: g.config.Host, CertificateAuthorityData: g.config.CAData}
	token := strings.TrimSpace(g.admits(t, "", "create", "token", "fleetvet-audit", "--namespace=fleetvet-system"))
	args := strings.Fields(strings.ReplaceAll(g.admits(t, "", "get", "cronjob/fleetvet-audit", "--namespace=fleetvet-system",
		"-o", "jsonpath={.spec.jobTemplate.spec.template.spec.containers[0].args[*]}"), "/etc/fleetvet/config", g.dir))

	got, peak := runAudit(t, server, token, append(args, "-o", "json")...)
	auditSays(t, got, 1, "20 objects would be denied", "in 10000 objects from the cluster", "1 object made by Agones")
	t.Logf("peak memory: %d MiB", peak)

	if peak >= 200 || strings.Contains(got.stderr, "not checked") {
		t.Errorf("the audit took %d MiB, and said:\n%s", peak, got.stderr)
	}

	var (
		denied  []string
		results []struct {
			Filename string
			Failures []json.RawMessage
		}
	)

	if err := json.Unmarshal([]byte(got.stdout), &results); err != nil {
		t.Fatal(err)
	}

	for _, result := range results {
		if result.Failures != nil {
			denied = append(denied, result.Filename)
		}
	}

	for i := 0; i < stored; i += 500 {
		for _, j := range []int{i, i + 1, i + 250} {
			err := create("again", j, metav1.DryRunAll)
			if slices.Contains(denied, fmt.Sprint("games/fleets.agones.dev/f", j)) != strings.Contains(fmt.Sprint(err), deniedByWebhook) {
				t.Errorf("the audit and the webhook differ on f%d: %v", j, err)
			}
		}
	}

	rights := g.admits(t, "", "get", "clusterrole/fleetvet-audit", "-o", "jsonpath={range .rules[*]}{.verbs[*]} {.resources[*]};{end}")
	if rights != "list fleets gameserversets gameservers;list fleetautoscalers;list instances operators operatorversions;list gameserverallocationpolicies;" {
		t.Errorf("the audit's rights are %s", rights)
	}

	got, _ = runAudit(t, server, token, "audit", "--include-namespace=default", "--resource=secrets", "--verbose")
	auditSays(t, got, 0, "0 objects would be denied", "2 unreadable inputs", "it may not be listed", "this included namespace may not exist")

	// With a selector the export grants what the audit needs to apply it.
	g.apply(t, g.export(t, "admission: {match: {namespaceSelector: {matchLabels: {tier: live}}}}", "--audit-schedule=@daily"))
	g.mount(t)

	got, _ = runAudit(t, server, token, args...)
	auditSays(t, got, 0, "10001 objects outside the admission settings")

	g.admits(t, "", "create", "clusterrole", "namespaces", "--verb=get", "--resource=namespaces")
	g.admits(t, "", "create", "clusterrolebinding", "namespaces", "--clusterrole=namespaces", "--serviceaccount=fleetvet-system:fleetvet-audit")

	got, _ = runAudit(t, server, token, "audit", "--include-namespace=gmaes")
	auditSays(t, got, 3, `has no namespace "gmaes"`)

	got, _ = runAudit(t, server, token, "audit", "--include-namespace=default", "--fail-on-unchecked")
	auditSays(t, got, 0, "0 objects would be denied")
}

// A real API server expires a list only after minutes, so a mock plays that, and a group that is down.
func TestAuditUnsteadyServer(t *testing.T) {
	page := func(next string, names ...string) string {
		for i, name := range names {
			names[i] = smallFleet(name, 3)
		}

		return fmt.Sprintf(`{"metadata": {"continue": %q}, "items": [%s]}`, next, strings.Join(names, ","))
	}

	for _, test := range []struct{ name, offered, want string }{
		{"goes on with the offered token", "fresh", "in 3 objects"},
		{"starts again without one", "", "in 4 objects"},
		{"gives up on a list that always expires", "old", "the list failed after 2 objects"},
	} {
		t.Run(test.name, func(t *testing.T) {
			answers := map[string]string{
				"/version":                        `{"gitVersion": "v1.99.0"}`,
				"/apis/agones.dev":                `{"preferredVersion": {"version": "v1"}}`,
				"/apis/kudo.dev":                  `{"preferredVersion": {"version": "v1beta1"}}`,
				"/apis/agones.dev/v1":             `{"resources": [{"name": "fleets", "kind": "Fleet", "namespaced": true}]}`,
				"/apis/agones.dev/v1/fleets":      page("old", "a", "b"),
				"/apis/agones.dev/v1/fleetsfresh": page("", "c"),
			}

			mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")

				switch key := r.URL.Path + r.URL.Query().Get("continue"); {
				case r.Method != http.MethodGet:
					t.Errorf("the audit sent %s", r.Method)
				case strings.HasSuffix(key, "old"):
					answers[r.URL.Path] = page("", "a", "b", "c", "d")

					w.WriteHeader(http.StatusGone)
					fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Expired", "code": 410, "metadata": {"continue": %q}}`, test.offered)
				case key == "/apis/kudo.dev/v1beta1":
					w.WriteHeader(http.StatusServiceUnavailable)
				case answers[key] == "":
					w.WriteHeader(http.StatusNotFound)
				default:
					fmt.Fprint(w, answers[key])
				}
			}))
			defer mock.Close()

			got, _ := runAudit(t, clientcmdapi.Cluster{Server: mock.URL}, "", "audit", "--fail-on-unchecked", "--verbose")
			auditSays(t, got, 1, test.want, "instances.kudo.dev: not checked: its API group does not answer", "though the cluster runs 1.99")
		})
	}
}
