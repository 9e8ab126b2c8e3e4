//go:build e2e

package e2e

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	target "github.com/fleetvet/fleetvet/internal/cluster"
)

// boundary is an object whose fate depends on the release or on a feature gate.
type boundary struct {
	text string
	// field is the one that the server may drop, or "".
	field string
}

func boundaries() []boundary {
	object := func(apiVersion, kind, rest string) string {
		return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: a}, %s}", apiVersion, kind, rest)
	}
	pod := func(spec, container string) string {
		return object("v1", "Pod", fmt.Sprintf("spec: {containers: [{name: a, image: a, %s}], %s}", container, spec))
	}
	service := func(spec string) string { return object("v1", "Service", "spec: {ports: [{port: 80}], "+spec+"}") }
	template := "template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}"
	statefulSet := func(unavailable string) string {
		return object("apps/v1", "StatefulSet", "spec: {selector: {matchLabels: {a: b}}, "+template+
			", updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: "+unavailable+"}}}")
	}
	scaler := func(spec string) string {
		return object("autoscaling/v2", "HorizontalPodAutoscaler",
			"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, "+spec+"}")
	}
	volume := "accessModes: [ReadWriteOnce], volumeAttributesClassName: fast"

	all := []boundary{
		{text: pod("", "env: [{name: 'a b'}]")},
		{text: pod("dnsConfig: {searches: [a_b.example]}", "")},
		{text: pod("", "lifecycle: {preStop: {sleep: {seconds: 0}}}")},
		{text: pod("tolerations: [{key: a, operator: Gt, value: '1'}]", "")},
		{pod("securityContext: {seLinuxChangePolicy: MountOption}", ""), "seLinuxChangePolicy"},
		{pod("securityContext: {supplementalGroupsPolicy: Strict}", ""), "supplementalGroupsPolicy"},
		{pod("hostUsers: false", ""), "hostUsers"},
		{pod("hostnameOverride: a.example", ""), "hostnameOverride"},
		{pod("resources: {limits: {cpu: 1}}", ""), `"limits"`},
		{pod("resourceClaims: [{name: a, resourceClaimName: a}]", ""), "resourceClaims"},
		{pod("volumes: [{name: a, image: {reference: a}}]", ""), "reference"},
		{pod("os: {name: linux}", "lifecycle: {stopSignal: SIGINT}"), "stopSignal"},
		{pod("", "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]"), "resizePolicy"},
		{text: service("trafficDistribution: PreferClose")},
		{text: service("trafficDistribution: PreferSameNode")},
		{text: service("trafficDistribution: PreferSameZone")},
		{text: strings.Replace(service(""), "name: a", "name: 1a", 1)},
		{text: strings.Replace(service(""), "name: a", "name: 1_a", 1)},
		{text: object("networking.k8s.io/v1", "Ingress", "spec: {defaultBackend: {service: {name: 1a, port: {number: 80}}}}")},
		{statefulSet("2"), "maxUnavailable"},
		{statefulSet("0"), "maxUnavailable"},
		{statefulSet("0%"), "maxUnavailable"},
		{statefulSet("101%"), "maxUnavailable"},
		{text: scaler("minReplicas: 0")},
		{text: scaler("minReplicas: 0, metrics: [{type: External, external: {metric: {name: a}, target: {type: Value, value: 1}}}]")},
		{scaler("behavior: {scaleUp: {tolerance: 50m}}"), "tolerance"},
		{object("batch/v1", "Job", "spec: {managedBy: a.example/b, "+strings.Replace(template, "spec: {", "spec: {restartPolicy: Never, ", 1)+"}"), "managedBy"},
		{object("v1", "PersistentVolumeClaim", "spec: {resources: {requests: {storage: 1Gi}}, "+volume+"}"), "volumeAttributesClassName"},
		{object("v1", "PersistentVolume", "spec: {capacity: {storage: 1Gi}, hostPath: {path: /a}, "+volume+"}"), "volumeAttributesClassName"},
		{object("storage.k8s.io/v1", "CSIDriver", "spec: {nodeAllocatableUpdatePeriodSeconds: 60}"), "nodeAllocatableUpdatePeriodSeconds"},
	}

	for _, ip := range []string{"192.0.2.10", "192.0.2.010", "::ffff:192.0.2.10", "2001:DB8:0::0001"} {
		all = append(all,
			boundary{text: pod("hostAliases: [{ip: '"+ip+"', hostnames: [a]}]", "")},
			boundary{text: pod("dnsConfig: {nameservers: ['"+ip+"']}", "")},
			boundary{text: service("externalIPs: ['" + ip + "']")},
			boundary{text: object("v1", "Endpoints", "subsets: [{addresses: [{ip: '"+ip+"'}]}]")},
			boundary{text: object("discovery.k8s.io/v1", "EndpointSlice", "addressType: IPv4, endpoints: [{addresses: ['"+ip+"']}]")},
		)
	}

	for _, cidr := range []string{
		"192.0.2.0/24", "192.0.2.17/24", "192.0.2.17/32", "192.0.02.0/24", "192.0.2.0/024", "0.0.0.0/0", "10.0.0.0/0",
		"::/0", "::1/0", "2001:DB8::/32", "2001:db8::1/64", "2001:db8::1/128", "::ffff:192.0.2.0/120",
	} {
		all = append(all,
			boundary{text: object("networking.k8s.io/v1", "NetworkPolicy", "spec: {podSelector: {}, ingress: [{from: [{ipBlock: {cidr: '"+cidr+"'}}]}]}")},
			boundary{text: service("type: LoadBalancer, loadBalancerSourceRanges: [' " + cidr + "']")},
			boundary{text: object("v1", "Node", "spec: {podCIDRs: ['"+cidr+"']}")},
		)
	}

	return all
}

func TestVersionsAndGatesAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()

	cases := boundaries()
	objects := make([]*unstructured.Unstructured, len(cases))

	for i, one := range cases {
		objects[i] = &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(one.text), &objects[i].Object); err != nil {
			t.Fatalf("%s: %v", one.text, err)
		}
	}

	unstated := checkObjectsUnder(t, "", objects)

	for name, server := range map[string]struct{ version, gates string }{
		"1.31": {version: "1.31"},
		"1.32": {version: "1.32"},
		"1.33": {version: "1.33"},
		"1.34": {version: "1.34"},
		"gates on": {"1.34", "ContainerStopSignals=true,HPAConfigurableTolerance=true,HPAScaleToZero=true,HostnameOverride=true,ImageVolume=true," +
			"MaxUnavailableStatefulSet=true,MutableCSINodeAllocatableCount=true,RelaxedServiceNameValidation=true,SELinuxMount=true,StrictIPCIDRValidation=true"},
		"gates off": {"1.34", "JobManagedBy=false,PodLevelResources=false,PreferSameTrafficDistribution=false,SupplementalGroupsPolicy=false,VolumeAttributesClass=false"},
	} {
		t.Run(name, func(t *testing.T) {
			c := startCluster(t, [2]string{"emulated-version", server.version}, [2]string{"feature-gates", server.gates})
			configuration := fmt.Sprintf("kubernetes: {version: %q, featureGates: {%s}}", server.version, strings.ReplaceAll(server.gates, "=", ": "))

			if server.gates == "" {
				compareDefaultGates(t, c, server.version)
			}

			runner := newDryRunner(t, c)

			for i, report := range checkObjectsUnder(t, configuration, objects) {
				stored, refusal := runner.create(t, objects[i])
				stored, _, _ = strings.Cut(stored[max(strings.Index(stored, `"spec":`), 0):], `"status":`)
				isDropped := refusal == nil && !strings.Contains(stored, cases[i].field)

				// An emulated release drops the later fields that the real one refuses as unknown.
				isUnknown := server.version != "1.34" && hasRule(report.Failures, "pod/recent-fields")
				saysRefused, saysDropped := len(report.Failures) > 0 && !isUnknown, isUnknown || hasRule(report.Warnings, "pod/altered-fields")

				if saysRefused != (refusal != nil) || saysDropped != isDropped {
					t.Errorf("%s\nthe API server: dropped = %t, %v\nfleetvet: %v", cases[i].text, isDropped, refusal, report)
				}

				if name == "gates on" && refusal == nil && len(unstated[i].Failures) > 0 {
					t.Errorf("%s\na gate allows it, and fleetvet without a configuration says %v", cases[i].text, unstated[i].Failures)
				}
			}
		})
	}
}

// compareDefaultGates holds the rules' table of gates to the states that the server exports as metrics.
func compareDefaultGates(t *testing.T, c cluster, version string) {
	t.Helper()

	query := fmt.Sprintf(`[gate | some gate, _ in data.fleetvet.lib.k8s.gates.releases; data.fleetvet.lib.versions.has_gate(gate)
		with input.settings.kubernetes.minor as %s]`, strings.TrimPrefix(version, "1."))
	on := run(t, exec.CommandContext(t.Context(), fleetvet(t), "opa", "eval", "-f", "raw", query))
	metrics := c.kubectl(t, "", "get", "--raw", "/metrics").stdout

	for _, gate := range target.KubernetesGates() {
		isOn := regexp.MustCompile(`kubernetes_feature_enabled{name="` + gate + `",.*} 1\n`).MatchString(metrics)
		if strings.Contains(on.stdout, `"`+gate+`"`) != isOn {
			t.Errorf("%s is on = %t in the server, and not in the rules %s", gate, isOn, on.stderr)
		}
	}
}
