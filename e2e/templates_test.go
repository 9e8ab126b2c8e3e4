//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// constraintTemplate wraps the rules of a template in Rego v1.
func constraintTemplate(kind, schema, rules string) string {
	return fmt.Sprintf(`---
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: %s}
spec:
  crd: {spec: {names: {kind: %s}, validation: {openAPIV3Schema: %s}}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    code: [{engine: Rego, source: {version: v1, rego: %q}}]
`, strings.ToLower(kind), kind, schema, "package own\n"+rules)
}

func constraintOf(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: constraints.gatekeeper.sh/v1beta1\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", kind, name, spec)
}

func writeTemp(t *testing.T, name, content string) string {
	t.Helper()

	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}

	return path
}

// ownMessages returns each finding of the user's policies, as "rule: message".
func ownMessages(t *testing.T, args ...string) []string {
	t.Helper()

	type result struct {
		Msg      string
		Metadata struct{ Rule string }
	}

	var (
		groups   []struct{ Failures, Warnings []result }
		messages []string
	)

	got := run(t, exec.CommandContext(t.Context(), fleetvet(t), append([]string{"check", "--no-builtin-rules", "-o", "json"}, args...)...))
	if err := json.Unmarshal([]byte(got.stdout), &groups); err != nil || got.stderr != "" {
		t.Fatalf("%v\n%s", err, got.stderr)
	}

	for _, group := range groups {
		for _, found := range slices.Concat(group.Failures, group.Warnings) {
			messages = append(messages, found.Metadata.Rule+": "+found.Msg)
		}
	}

	slices.Sort(messages)

	return messages
}

// echoTemplate objects to all that it is shown, and says what that was and with which parameters.
var echoTemplate = constraintTemplate("Echo", `{type: object, properties: {
    word: {type: string, default: hello},
    nested: {type: object, properties: {depth: {type: integer, default: 2}}},
    filled: {type: object, default: {}, properties: {flag: {type: boolean, default: true}}},
    list: {type: array, items: {type: object, properties: {port: {type: integer, default: 7654}}}}}}`,
	`violation contains {"msg": json.marshal([object.remove(input.review, ["object", "namespaceObject"]), input.review.object.metadata, input.parameters])}`)

var echoSpecs = []string{
	`{}`,
	`{parameters: {}}`,
	`{parameters: {word: "", nested: {}, filled: {flag: false}, list: [{}, {port: 1}]}}`,
	`{enforcementAction: warn, match: {}}`,
	`{enforcementAction: dryrun, match: {kinds: [{kinds: [Fleet]}]}}`,
	`{enforcementAction: scoped, scopedEnforcementActions: [{action: warn, enforcementPoints: [{name: gator.gatekeeper.sh}]}]}`,
	`{match: {kinds: [{apiGroups: [""], kinds: ["*"]}]}}`,
	`{match: {kinds: [{apiGroups: ["*"], kinds: [ClusterRole]}, {apiGroups: [agones.dev]}]}}`,
	`{match: {kinds: [{apiGroups: [apps], kinds: [Fleet]}]}}`,
	`{match: {scope: Cluster}}`,
	`{match: {scope: Namespaced}}`,
	`{match: {scope: "*"}}`,
	`{match: {namespaces: [games-eu]}}`,
	`{match: {namespaces: ["games-*"], excludedNamespaces: ["*-us"]}}`,
	`{match: {namespaces: ["*ame*", tools], scope: Namespaced}}`,
	`{match: {excludedNamespaces: ["*"]}}`,
	`{match: {labelSelector: {}}}`,
	`{match: {labelSelector: {matchLabels: {tier: ranked}}}}`,
	`{match: {labelSelector: {matchExpressions: [{key: tier, operator: NotIn, values: [ranked]}]}}}`,
	`{match: {namespaceSelector: {matchLabels: {stage: live}}}}`,
	`{match: {namespaceSelector: {matchExpressions: [{key: stage, operator: DoesNotExist}]}}}`,
	`{match: {namespaceSelector: {matchLabels: {stage: live}}, labelSelector: {matchExpressions: [{key: tier, operator: Exists}]}}}`,
	`{match: {name: arena}}`,
	`{match: {name: "arena*"}}`,
	`{match: {name: "*-"}}`,
	`{match: {name: "*en*"}}`,
	`{match: {source: Original}}`,
	`{match: {source: All}}`,
}

var echoObjects = []string{
	`{apiVersion: v1, kind: Namespace, metadata: {name: games-eu, labels: {stage: live}}}`,
	`{apiVersion: v1, kind: Namespace, metadata: {name: games-us, labels: {stage: test}}}`,
	`{apiVersion: v1, kind: Namespace, metadata: {name: tools}}`,
	`{apiVersion: agones.dev/v1, kind: Fleet, metadata: {name: arena, namespace: games-eu, labels: {tier: ranked}}}`,
	`{apiVersion: agones.dev/v1, kind: Fleet, metadata: {name: arena-2, namespace: games-us, labels: {tier: casual}}}`,
	`{apiVersion: agones.dev/v1, kind: GameServer, metadata: {generateName: arena-, namespace: games-eu}}`,
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: tools}}`,
}

func TestConstraintsMatchAsUnderGator(t *testing.T) {
	t.Parallel()

	parts := []string{echoTemplate}
	for i, spec := range echoSpecs {
		parts = append(parts, constraintOf("Echo", fmt.Sprintf("c%d", i), spec))
	}

	policyFile := writeTemp(t, "policy.yaml", strings.Join(parts, ""))
	objectFile := writeTemp(t, "objects.yaml", "---\n"+strings.Join(echoObjects, "\n---\n")+"\n")

	var (
		want    []string
		results []struct {
			Msg        string
			Constraint struct{ Metadata struct{ Name string } }
		}
	)

	stock := run(t, exec.CommandContext(t.Context(), tool(t, "gator"), "test", "-o", "json", "-f", policyFile, "-f", objectFile))
	if err := json.Unmarshal([]byte(stock.stdout), &results); err != nil {
		t.Fatalf("%v\n%s%s", err, stock.stdout, stock.stderr)
	}

	for _, result := range results {
		// gator reviews the templates and the Constraints too.
		if !strings.Contains(result.Msg, ".gatekeeper.sh") {
			want = append(want, "echo/"+result.Constraint.Metadata.Name+": "+result.Msg)
		}
	}

	slices.Sort(want)

	pairs := len(echoSpecs) * len(echoObjects)
	if t.Logf("gator matches %d of %d pairs", len(want), pairs); len(want) < pairs/4 || len(want) > pairs*3/4 {
		t.Fatal("the cases no longer tell a match from a miss")
	}

	if diff := cmp.Diff(want, ownMessages(t, "-p", policyFile, objectFile)); diff != "" {
		t.Errorf("-gator +fleetvet:\n%s", diff)
	}
}

// "gator test" gives a cluster-scoped object a nameless Namespace, which a cluster does not. "gator verify" does as a cluster does.
func TestClusterScopedObjectsMatchAsUnderGatorVerify(t *testing.T) {
	t.Parallel()

	const role = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: reader, labels: {tier: ranked}}}`

	dir, policy := t.TempDir(), echoTemplate
	files := map[string]string{"template.yaml": echoTemplate, "role.yaml": role}

	for i, spec := range echoSpecs {
		constraint := constraintOf("Echo", fmt.Sprintf("c%d", i), spec)
		policy, files[fmt.Sprintf("c%d.yaml", i)] = policy+constraint, constraint
	}

	found := strings.Join(ownMessages(t, "-p", writeTemp(t, "policy.yaml", policy), writeTemp(t, "role.yaml", role)), "\n")
	files["suite.yaml"] = "apiVersion: test.gatekeeper.sh/v1alpha1\nkind: Suite\ntests:\n"

	for i := range echoSpecs {
		files["suite.yaml"] += fmt.Sprintf("- {name: c%[1]d, template: template.yaml, constraint: c%[1]d.yaml, "+
			"cases: [{name: role, object: role.yaml, assertions: [{violations: %d}]}]}\n", i, strings.Count(found, fmt.Sprintf("echo/c%d: ", i)))
	}

	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}

	for _, program := range []string{tool(t, "gator"), fleetvet(t)} {
		got := run(t, exec.CommandContext(t.Context(), program, "verify", "-v", filepath.Join(dir, "suite.yaml")))
		if got.code != 0 || strings.Count(got.stdout, "PASS") < len(echoSpecs) {
			t.Errorf("%s does not confirm the verdicts of check:\n%s%s", program, got.stdout, got.stderr)
		}
	}
}

// The two are one number to a float64, and so to stock Gatekeeper.
const (
	atLimit    = "8611686018427387903"
	aboveLimit = "8611686018427387904"
)

var capacityPolicy = constraintTemplate("MaxCapacity", `{type: object, properties: {max: {type: integer}}}`, `
violation contains {"msg": sprintf("%d is too many", [capacity])} if {
	capacity := input.review.object.spec.template.spec.counters[_].capacity
	bigint.cmp(capacity, input.parameters.max) > 0
}`) + constraintOf("MaxCapacity", "rooms", "{parameters: {max: "+atLimit+"}}")

func fleetOfCapacity(name, capacity string) string {
	return arenaFleet(name, "capacity: 8", "capacity: "+capacity)
}

func TestTemplateIsExactUnderCheck(t *testing.T) {
	t.Parallel()

	fleets := writeTemp(t, "fleets.yaml", fleetOfCapacity("at", atLimit)+"---\n"+fleetOfCapacity("above", aboveLimit))

	got := ownMessages(t, "-p", writeTemp(t, "policy.yaml", capacityPolicy), fleets)
	if diff := cmp.Diff([]string{"maxcapacity/rooms: " + aboveLimit + " is too many"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTemplatesBehindAnAPIServer(t *testing.T) {
	// It objects to the old object as much as to the new one, and must deny all the same.
	frozen := constraintTemplate("Frozen", `{type: object}`, `
violation contains {"msg": sprintf("%s may not change %d replicas", [input.review.userInfo.username, input.review.oldObject.spec.replicas])} if {
	input.review.operation == "UPDATE"
}`)

	constraint := func(action string) string {
		return constraintOf("Frozen", action, fmt.Sprintf("{enforcementAction: %[1]s, match: {name: %[1]s, "+
			"namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: games}}}}", action))
	}
	frozen += constraint("deny") + constraint("warn") + constraint("dryrun")

	// The built-in rules on large integers would speak too.
	const settings = "version: 1\nadmission:\n  rules: {numbers: dryrun}\n"

	g := startGuardedCluster(t)
	g.apply(t, g.export(t, settings, "-p", writeTemp(t, "policy.yaml", capacityPolicy+frozen)))
	g.mount(t)
	g.write(t, "policy.yaml", g.admits(t, "", "get", "configmap/fleetvet-policy", "--namespace=fleetvet-system", "-o", `go-template={{index .data "policy.yaml"}}`))
	g.serve(t)
	g.awaitAnswer(t, invalidFleet("probe"), deniedByWebhook)

	g.admits(t, fleetOfCapacity("at", atLimit), "create", "-f", "-")
	g.answers(t, 1, []string{aboveLimit + " is too many [maxcapacity/rooms]"}, fleetOfCapacity("above", aboveLimit), "create", "-f", "-")

	g.admits(t, arenaFleet("deny")+"---\n"+arenaFleet("warn")+"---\n"+arenaFleet("dryrun"), "create", "-f", "-")
	g.answers(t, 1, []string{"admin may not change 3 replicas [frozen/deny]"}, "", "label", "fleet/deny", "a=b")
	g.answers(t, 1, []string{"[frozen/deny]"}, "", "scale", "fleet/deny", "--replicas=4")
	g.answers(t, 0, []string{"Warning: admin may not change 3 replicas [frozen/warn]"}, "", "label", "fleet/warn", "a=b")
	g.admits(t, "", "label", "fleet/dryrun", "a=b")

	live := writeTemp(t, "live.yaml", capacityPolicy+constraintOf("MaxCapacity", "live", "{match: {namespaceSelector: {matchLabels: {stage: live}}}}"))

	refused := run(t, exec.CommandContext(t.Context(), fleetvet(t),
		"serve", "--addr", loopback+":0", "--tls-cert-file", g.path("tls.crt"), "--tls-key-file", g.path("tls.key"), "-p", live))
	if refused.code != 3 || !strings.Contains(refused.stderr, "the webhook cannot enforce MaxCapacity live") {
		t.Errorf("serve ended with %d:\n%s", refused.code, refused.stderr)
	}
}
