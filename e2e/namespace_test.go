//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"
)

// governedNamespace has a Pod Security level, the item of a LimitRange, the bounds of a quota, or several of these.
type governedNamespace struct{ name, level, limits, hard string }

var governedNamespaces = []governedNamespace{
	{name: "privileged", level: "privileged"},
	{name: "baseline", level: "baseline"},
	{name: "restricted", level: "restricted"},
	{name: "bounded", limits: `{type: Container, min: {cpu: 20m}, max: {cpu: 1, memory: 1Gi}}`},
	{name: "floor", limits: `{type: Container, min: {cpu: 100m}}`},
	{name: "defaulted", limits: `{type: Container, default: {cpu: 300m}, defaultRequest: {cpu: 50m}}`},
	{name: "ratio", limits: `{type: Container, maxLimitRequestRatio: {cpu: 2}}`},
	{name: "whole", limits: `{type: Pod, min: {cpu: 100m}, max: {cpu: 1}}`},
	{name: "whole-ratio", limits: `{type: Pod, maxLimitRequestRatio: {cpu: 2}}`},
	{name: "counted", hard: `{requests.cpu: 1}`},
	{name: "filled", hard: `{limits.memory: 2Gi}`, limits: `{type: Container, default: {memory: 256Mi}}`},
}

func (n governedNamespace) manifests() string {
	text := fmt.Sprintf("---\napiVersion: v1\nkind: Namespace\nmetadata:\n  name: %s\n", n.name)
	if n.level != "" {
		text += fmt.Sprintf("  labels: {pod-security.kubernetes.io/enforce: %s}\n", n.level)
	}

	const object = "---\napiVersion: v1\nkind: %s\nmetadata: {name: team, namespace: %s}\nspec: {%s}\n"

	if n.limits != "" {
		text += fmt.Sprintf(object, "LimitRange", n.name, "limits: ["+n.limits+"]")
	}

	if n.hard != "" {
		text += fmt.Sprintf(object, "ResourceQuota", n.name, "hard: "+n.hard)
	}

	return text
}

const hardened = `allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}`

// Each list starts with a choice that every level allows.
var (
	containerContexts = []string{
		hardened, ``, `privileged: true`, `capabilities: {add: [NET_ADMIN]}`, hardened + `, runAsUser: 0`,
		hardened + `, runAsNonRoot: false`, hardened + `, seLinuxOptions: {user: root}`, hardened + `, appArmorProfile: {type: Unconfined}`,
	}
	podContexts = []string{
		`runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}`, ``, `seccompProfile: {type: Unconfined}`, `sysctls: [{name: kernel.msgmax, value: "1"}]`,
	}
	podExtras = []string{
		`volumes: [{name: a}]`, `hostPID: true`, `volumes: [{name: a, hostPath: {path: /a}}]`, `volumes: [{name: a, nfs: {server: a, path: /a}}]`,
	}
	gamePorts         = []string{`portPolicy: None, containerPort: 7`, `containerPort: 7, protocol: TCPUDP`, `portPolicy: Passthrough`}
	containerRequests = []string{
		``, `requests: {cpu: 10m}`, `requests: {cpu: 400m}`, `limits: {cpu: 200m, memory: 512Mi}`, `limits: {cpu: "1", memory: 1Gi}`,
		`requests: {cpu: 100m}, limits: {cpu: 200m}`, `requests: {cpu: 100m}, limits: {cpu: 500m, memory: 2Gi}`,
	}
)

// randomWorkload returns a valid workload of one replica.
func randomWorkload(random *rand.Rand, namespace string) string {
	anyOf := func(from []string) string { return from[random.IntN(len(from))] }
	mostlyFirst := func(from []string) string { return anyOf([]string{from[0], from[0], anyOf(from)}) }
	container := func(name string) string {
		return fmt.Sprintf("name: %s, image: a, securityContext: {%s}, resources: {%s}", name, mostlyFirst(containerContexts), anyOf(containerRequests))
	}

	spec := fmt.Sprintf("securityContext: {%s}, %s, containers: [{%s}], initContainers: [%s]",
		mostlyFirst(podContexts), mostlyFirst(podExtras), container("game"),
		anyOf([]string{"", "{" + container("setup") + "}", "{restartPolicy: Always, " + container("logs") + "}"}))
	replicated := "selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {" + spec + "}}"
	job := "template: {spec: {restartPolicy: Never, " + spec + "}}"
	server := "ports: [{" + anyOf(gamePorts) + "}], template: {spec: {" + spec + "}}"

	kinds := [][3]string{
		{"agones.dev/v1", "Fleet", "replicas: 1, template: {spec: {" + server + "}}"},
		{"agones.dev/v1", "GameServer", server},
		{"apps/v1", "Deployment", replicated},
		{"apps/v1", "StatefulSet", replicated},
		{"apps/v1", "DaemonSet", replicated},
		{"batch/v1", "Job", job},
		{"batch/v1", "CronJob", `schedule: "@daily", jobTemplate: {spec: {` + job + "}}"},
	}
	kind := kinds[random.IntN(len(kinds))]

	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: arena, namespace: %s}\nspec: {%s}\n", kind[0], kind[1], namespace, kind[2])
}

func TestDerivedPodsGetTheAPIServersVerdict(t *testing.T) {
	t.Parallel()

	const perNamespace = 60

	c := startCluster(t)

	clients, err := kubernetes.NewForConfig(c.config)
	if err != nil {
		t.Fatal(err)
	}

	var stored strings.Builder

	dir, random, workloads := t.TempDir(), rand.New(rand.NewPCG(*mutationSeed, 0)), map[string]string{}

	for _, namespace := range governedNamespaces {
		stored.WriteString(namespace.manifests())

		for i := range perNamespace {
			text := randomWorkload(random, namespace.name)
			workloads[writeText(t, filepath.Join(dir, fmt.Sprintf("%s-%d.yaml", namespace.name, i)), text)] = text
		}
	}

	if ended := c.kubectl(t, stored.String(), "create", "-f", "-"); ended.code != 0 {
		t.Fatal(ended.stderr)
	}

	enforceQuotas(t, clients)

	warnings := namespaceWarnings(t, writeText(t, filepath.Join(t.TempDir(), "cluster.yaml"), stored.String()), dir)
	pods, refused := renderedPods(t, dir), map[string]int{}

	for file, text := range workloads {
		pod := pods[file]
		if pod == nil {
			t.Fatalf("no Pod is derived from\n%s", text)
		}

		refusal := dryRunPod(t.Context(), clients, pod)
		if refusal != nil {
			refused[pod.Namespace]++
		}

		if refusal != nil && !isVerdict(refusal) || (refusal != nil) != (len(warnings[file]) > 0) {
			t.Errorf("the server says %v, and fleetvet %q, of\n%s", refusal, warnings[file], text)
		}
	}

	for _, namespace := range governedNamespaces[1:] {
		if count := refused[namespace.name]; count == 0 || count == perNamespace {
			t.Errorf("every Pod in %s gets the same verdict", namespace.name)
		}
	}

	t.Logf("%d Pods; refused by namespace: %v", len(workloads), refused)
}

func dryRunPod(ctx context.Context, clients kubernetes.Interface, pod *corev1.Pod) error {
	_, err := clients.CoreV1().Pods(pod.Namespace).Create(ctx, pod, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})

	return err
}

// enforceQuotas writes each quota's status, as its controller would, and waits until admission has seen it.
func enforceQuotas(t *testing.T, clients kubernetes.Interface) {
	t.Helper()

	quotas, err := clients.CoreV1().ResourceQuotas("").List(t.Context(), metav1.ListOptions{})
	if err != nil {
		t.Fatal(err)
	}

	for _, quota := range quotas.Items {
		quota.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: corev1.ResourceList{}}
		for name := range quota.Spec.Hard {
			quota.Status.Used[name] = resource.Quantity{}
		}

		if _, err := clients.CoreV1().ResourceQuotas(quota.Namespace).UpdateStatus(t.Context(), &quota, metav1.UpdateOptions{}); err != nil {
			t.Fatal(err)
		}

		huge := parsePod(t, "{metadata: {name: a}, spec: {containers: [{name: a, image: a, resources: {limits: {cpu: 9, memory: 9Gi}}}]}}")
		huge.Namespace = quota.Namespace

		err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			return apierrors.IsForbidden(dryRunPod(ctx, clients, huge)), nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

func parsePod(t *testing.T, text string) *corev1.Pod {
	t.Helper()

	var pod corev1.Pod
	if err := yaml.UnmarshalStrict([]byte(text), &pod); err != nil {
		t.Fatal(err)
	}

	return &pod
}

// renderedPods returns the output of render --pods, by source file.
func renderedPods(t *testing.T, dir string) map[string]*corev1.Pod {
	t.Helper()

	ended := run(t, exec.CommandContext(t.Context(), fleetvet(t), "render", "--pods", dir))
	if ended.code != 0 {
		t.Fatal(ended.stderr)
	}

	pods := map[string]*corev1.Pod{}

	for _, part := range strings.Split(ended.stdout, "---\n# Source: ")[1:] {
		file, text, _ := strings.Cut(part, "\n")
		pods[file] = parsePod(t, text)
	}

	return pods
}

// namespaceWarnings returns the findings of the family namespace, by file.
func namespaceWarnings(t *testing.T, clusterFile, dir string) map[string][]objectFinding {
	t.Helper()

	ended := run(t, exec.CommandContext(t.Context(), fleetvet(t), "check", "-o", "json", "--cluster", clusterFile, dir))

	var reports []objectReport
	if err := json.Unmarshal([]byte(ended.stdout), &reports); err != nil {
		t.Fatalf("fleetvet ended with %d: %v\n%s", ended.code, err, ended.stderr)
	}

	warnings := map[string][]objectFinding{}
	for _, report := range reports {
		if report.Failures != nil {
			t.Fatalf("%s is valid, and has errors: %v", report.Filename, report.Failures)
		}

		warnings[report.Filename] = slices.DeleteFunc(report.Warnings, func(one objectFinding) bool { return !strings.HasPrefix(one.Metadata.Rule, "namespace/") })
	}

	return warnings
}
