//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// admissionPolicy is a policy with its binding. Each part of a spec ends in a comma.
type admissionPolicy struct{ resources, expression, spec, binding string }

func (p admissionPolicy) text(name string) string {
	return fmt.Sprintf(`---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: %[1]s}
spec: {%[2]s validations: [{expression: %[3]q, messageExpression: "'no ' + object.kind"}],
  matchConstraints: {resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [CREATE], resources: [%[4]s]}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: %[1]s}
spec: {%[5]s policyName: %[1]s, validationActions: [Warn]}
`, name, p.spec, p.expression, p.resources, p.binding)
}

const (
	workloads  = "deployments, statefulsets, daemonsets, replicasets, jobs"
	ofMaps     = "paramKind: {apiVersion: v1, kind: ConfigMap},"
	policyData = `---
{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {tier: live}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: two, namespace: default, labels: {limit: "yes"}}, data: {max: "2"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: many, namespace: default, labels: {limit: "yes"}}, data: {max: "9007199254740992"}}
`
)

// They only warn, since the API server names every policy that warns, and only the first that denies.
var admissionPolicies = map[string]admissionPolicy{
	"pull":     {resources: "pods", expression: "object.spec.containers.all(c, c.imagePullPolicy == 'IfNotPresent')"},
	"requests": {resources: "pods", expression: "object.spec.containers.all(c, has(c.resources.requests) && quantity(c.resources.requests.cpu).isLessThan(quantity('1')))"},
	"network":  {resources: "pods", expression: "!has(object.spec.hostNetwork) && object.spec.dnsPolicy == 'ClusterFirst'"},
	"missing":  {resources: "pods", expression: "object.spec.securityContext.runAsUser > 0"},
	"ignored":  {resources: "pods", expression: "object.spec.securityContext.runAsUser < 0", spec: "failurePolicy: Ignore,"},
	"ports": {
		resources: workloads, expression: "variables.bare == []",
		spec: `variables: [{name: all, expression: object.spec.template.spec.containers}, {name: bare, expression: "variables.all.filter(c, !has(c.ports))"}],`,
	},
	"named":      {resources: "deployments, statefulsets, replicasets", expression: "object.spec.replicas <= int(params.data.max)", spec: ofMaps, binding: "paramRef: {name: two, parameterNotFoundAction: Deny},"},
	"selected":   {resources: "services", expression: "size(object.spec.ports) < int(params.data.max)", spec: ofMaps, binding: "paramRef: {selector: {matchLabels: {limit: 'yes'}}, parameterNotFoundAction: Deny},"},
	"affinity":   {resources: "services", expression: "object.spec.sessionAffinity == 'None' && object.spec.ports.all(p, p.protocol == 'TCP')"},
	"condition":  {resources: "jobs, cronjobs", expression: "object.spec.backoffLimit == 6", spec: `matchConditions: [{name: jobs, expression: "request.kind.kind == 'Job'"}],`},
	"namespace":  {resources: workloads, expression: "namespaceObject.metadata.labels.tier == 'live' && object.kind != 'DaemonSet'", binding: "matchResources: {namespaceSelector: {matchLabels: {tier: live}}},"},
	"elsewhere":  {resources: workloads, expression: "object.kind != 'Job'", binding: "matchResources: {namespaceSelector: {matchLabels: {tier: dev}}},"},
	"excluded":   {resources: `"*"`, expression: "has(object.metadata.labels)", binding: `matchResources: {excludeResourceRules: [{apiGroups: [""], apiVersions: ["*"], operations: ["*"], resources: [pods]}]},`},
	"labelled":   {resources: "ladders", expression: "object.spec.mode == 'Duo'", binding: "matchResources: {objectSelector: {matchLabels: {season: winter}}},"},
	"digits":     {resources: "ladders", expression: "object.spec.?prize.?coins.orValue(0) <= int(params.data.max)", spec: ofMaps, binding: "paramRef: {name: many, parameterNotFoundAction: Deny},"},
	"costly":     {resources: "cronjobs", expression: "['" + strings.Repeat("x", 8000) + "'].all(s, s.split('').all(a, s.lowerAscii() == s))"},
	"generation": {resources: "deployments, ladders", expression: "object.metadata.generation == 1 && object.metadata.namespace == request.namespace && has(object.metadata.labels)"},
}

// policyWarnings collects what the API server says, as "policy: message".
type policyWarnings struct{ all []string }

var policyWarning = regexp.MustCompile(`ValidatingAdmissionPolicy '(\w+)' with binding '\w+': (.*)`)

func (w *policyWarnings) HandleWarningHeader(_ int, _, text string) {
	if parts := policyWarning.FindStringSubmatch(text); parts != nil {
		w.all = append(w.all, "vap/"+parts[1]+": "+parts[2])
	}
}

// checkedFiles returns, by file, the findings of fleetvet check in a directory whose id has a prefix, as "id: message".
func checkedFiles(t *testing.T, dir, prefix string) map[string][]string {
	t.Helper()

	type result struct {
		Msg      string
		Metadata struct{ Rule string }
	}

	var groups []struct {
		Filename           string
		Failures, Warnings []result
	}

	ended := run(t, commandIn(t, dir, fleetvet(t), "check", "-o", "json", "--kubernetes-version", "1.34", "."))
	if err := json.Unmarshal([]byte(ended.stdout), &groups); err != nil {
		t.Fatalf("%v\n%s", err, ended.stderr)
	}

	byFile := map[string][]string{}

	for _, group := range groups {
		for _, found := range slices.Concat(group.Failures, group.Warnings) {
			if strings.HasPrefix(found.Metadata.Rule, prefix) {
				byFile[group.Filename] = append(byFile[group.Filename], found.Metadata.Rule+": "+found.Msg)
			}
		}
	}

	return byFile
}

func distinct(all []string) []string { return slices.Compact(slices.Sorted(slices.Values(all))) }

// beginnings keeps what is left of each message once the API server has cut a long warning short.
func beginnings(all []string) (cut []string) {
	for _, line := range distinct(all) {
		cut = append(cut, fmt.Sprintf("%.140s", line))
	}

	return cut
}

func TestAdmissionPoliciesAgreeWithTheAPIServer(t *testing.T) {
	t.Parallel()

	c, dir, warnings := startCluster(t), t.TempDir(), &policyWarnings{}

	texts := []string{ladderCRD, "\n", policyData}
	for name, policy := range admissionPolicies {
		texts = append(texts, policy.text(name))
	}

	policies := strings.Join(texts, "")

	// The API server compiles its policies together, so the others are in force once the last is.
	probe := admissionPolicy{resources: "secrets", expression: "false"}.text("last")

	for _, step := range [][]string{{policies + probe + "---\n", "apply"}, {podClasses, "create"}, {ladderCRD, "wait", "--for=condition=Established"}} {
		if ended := c.kubectl(t, step[0], append(step[1:], "-f", "-")...); ended.code != 0 {
			t.Fatal(ended.stderr)
		}
	}

	for start := time.Now(); !strings.Contains(c.kubectl(t, "", "create", "secret", "generic", "probe", "--dry-run=server").stderr, "'last'"); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the policies are not enforced")
		}
	}

	c.config.WarningHandler = warnings
	server, theirs, denials := newDryRunner(t, c), map[string][]string{}, map[string]int{}

	for i, object := range policySubjects(t) {
		object.SetNamespace("default")

		// An invalid object reaches no policy.
		warnings.all = nil
		if _, refusal := server.create(t, object); refusal == nil {
			name := fmt.Sprintf("%d.json", i)
			theirs[name] = beginnings(warnings.all)
			writeText(t, filepath.Join(dir, name), asJSON(object.Object))
		}
	}

	writeText(t, filepath.Join(dir, "policies.yaml"), policies)
	ours := checkedFiles(t, dir, "vap/")

	for name, want := range theirs {
		if diff := cmp.Diff(want, beginnings(ours[name])); diff != "" {
			t.Errorf("%s (-server +fleetvet):\n%s", name, diff)
		}

		for _, line := range want {
			denials[strings.Split(line, ":")[0]]++
		}
	}

	t.Logf("%d objects under %d policies; the denials are %v", len(theirs), len(admissionPolicies), denials)

	for name := range admissionPolicies {
		if (denials["vap/"+name] == 0) != (name == "elsewhere") {
			t.Errorf("%s denies %d objects, so it tests little", name, denials["vap/"+name])
		}
	}
}

func policySubjects(t *testing.T) (objects []*unstructured.Unstructured) {
	t.Helper()

	for _, file := range []string{"defaults", "pods", "workloads", "kinds"} {
		seeds := slices.DeleteFunc(readSeeds(t, "testdata/"+file+".yaml"), func(seed *unstructured.Unstructured) bool {
			return !slices.Contains(strings.Fields("Pod Deployment StatefulSet DaemonSet ReplicaSet Job CronJob Service"), seed.GetKind())
		})

		objects = append(objects, seeds...)
		for _, m := range newMutator(t, seeds, *mutationSeed).mutants(*mutationCount / 16) {
			objects = append(objects, m.object)
		}
	}

	random := rand.New(rand.NewPCG(*mutationSeed, 0)) //nolint:gosec // the mutants must be the same in each run

	for i := range 100 {
		var seed unstructured.Unstructured

		text := strings.NewReplacer("coins: 100", fmt.Sprint("coins: ", 9007199254740992+i%2), "  mode: Duo\n", strings.Repeat("  mode: Duo\n", i%3%2)).Replace(ladder)
		if err := yaml.Unmarshal([]byte(text), &seed); err != nil {
			t.Fatal(err)
		}

		if part := []string{"spec", "metadata"}[random.IntN(2)]; i > 6 {
			seed.Object[part] = withOneMistake(random, seed.Object[part])
		}

		objects = append(objects, &seed)
	}

	return objects
}

func TestRefusedCELAgreesWithTheAPIServer(t *testing.T) {
	t.Parallel()

	policy := func(expression, spec string) string {
		text := admissionPolicy{resources: "pods", expression: expression, spec: spec}.text("tried")

		return text[:strings.LastIndex(text, "---")]
	}
	webhook := func(expression string) string {
		return fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: tried}, webhooks: [{name: a.games.example,
  admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: "https://127.0.0.1:1"}, matchConditions: [{name: a, expression: %q}]}]}`, expression)
	}
	mutation := func(kind, key, expression string) string {
		return fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1beta1, kind: MutatingAdmissionPolicy, metadata: {name: tried}, spec: {reinvocationPolicy: Never,
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}, mutations: [{patchType: %s, %s: {expression: %q}}]}}`, kind, key, expression)
	}

	const variable = "variables: [{name: a, expression: 'true'}],"

	var texts []string
	for _, expression := range []string{
		"true", "1", "object.spec.", "object.spec.paused", "object.spec.paused == true", "params.a == 1", "variables.a", "variables.b", "request.nothing == 1",
		"namespaceObject.metadata.name == 'a'", "authorizer.path('/').check('get').allowed()", "'a'.matches('(')", "[1, 'a'].size() == 2", "((true))",
		"isSemver('1.0.0')", "[2, 1].sort() == [1, 2]", "{'a': 1}.all(k, v, v > 0)", "quantity('1').isInteger()", "nothing(1)", "duration('x') > duration('1s')",
	} {
		texts = append(texts, policy(expression, ""), policy(expression, ofMaps+variable), webhook(expression),
			policy("true", fmt.Sprintf("%s matchConditions: [{name: a, expression: %q}],", ofMaps+variable, expression)),
			policy("true", fmt.Sprintf("variables: [{name: a, expression: %q}, {name: b, expression: 'true'}],", expression)),
			policy("true", fmt.Sprintf("%s auditAnnotations: [{key: a, valueExpression: %q}],", variable, "string("+expression+")")),
			strings.Replace(policy("true", variable), `"'no ' + object.kind"`, fmt.Sprintf("%q", "string("+expression+")"), 1))
	}

	for _, expression := range []string{"Object{}", "Object{spec: Object.spec{a: 1}}", "{}", "[JSONPatch{op: 'add', path: '/a', value: 1}]", "[JSONPatch{to: 1}]", "Object{"} {
		texts = append(texts, mutation("ApplyConfiguration", "applyConfiguration", expression), mutation("JSONPatch", "jsonPatch", expression))
	}

	c := startCluster(t, [2]string{"feature-gates", "MutatingAdmissionPolicy=true"}, [2]string{"runtime-config", "admissionregistration.k8s.io/v1beta1=true"})
	server, dir, refused := newDryRunner(t, c), t.TempDir(), 0

	for i, text := range texts {
		writeText(t, filepath.Join(dir, fmt.Sprint(i), "policy.yaml"), text)
	}

	ours := checkedFiles(t, dir, "admission/expressions")

	for i, text := range texts {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}

		_, refusal := server.create(t, &object)
		if found := ours[fmt.Sprintf("%d/policy.yaml", i)]; (refusal != nil) != (found != nil) {
			t.Errorf("%s\nthe API server: %v\nfleetvet: %v", text, refusal, found)
		} else if refusal != nil {
			refused++
		}
	}

	if t.Logf("both refuse %d of %d", refused, len(texts)); refused < len(texts)/4 || refused > len(texts)*3/4 {
		t.Error("the expressions test little")
	}
}

const expansions = `---
apiVersion: expansion.gatekeeper.sh/v1alpha1
kind: ExpansionTemplate
metadata: {name: pods}
spec:
  applyTo:
  - {groups: [apps], versions: [v1], kinds: [Deployment, StatefulSet, DaemonSet, ReplicaSet]}
  - {groups: [batch], versions: [v1], kinds: [Job]}
  templateSource: spec.template
  generatedGVK: {group: "", version: v1, kind: Pod}
---
apiVersion: expansion.gatekeeper.sh/v1alpha1
kind: ExpansionTemplate
metadata: {name: jobs}
spec:
  applyTo: [{groups: [batch], versions: [v1], kinds: [CronJob]}]
  templateSource: spec.jobTemplate
  generatedGVK: {group: batch, version: v1, kind: Job}
---
apiVersion: expansion.gatekeeper.sh/v1alpha1
kind: ExpansionTemplate
metadata: {name: fleets}
spec:
  applyTo: [{groups: [agones.dev], versions: [v1], kinds: [Fleet]}]
  templateSource: spec.template.spec.template
  generatedGVK: {group: "", version: v1, kind: Pod}
`

func TestExpansionAgreesWithGator(t *testing.T) {
	t.Parallel()

	objects := []string{fleetOfCapacity("arena", "1")}

	for _, seed := range readSeeds(t, "testdata/workloads.yaml") {
		// The value of a Secret would be withheld from the messages.
		if seed.SetNamespace("default"); seed.GetKind() != "Secret" {
			objects = append(objects, asJSON(seed.Object))
		}
	}

	manifests := writeTemp(t, "objects.yaml", strings.Join(objects, "\n---\n"))
	echo := constraintTemplate("Echo", "{type: object}", `violation contains {"msg": json.marshal(input.review.object)}`) + constraintOf("Echo", "all", "{match: {source: Generated}}")

	var theirs, ours []string

	ended := run(t, commandIn(t, ".", tool(t, "gator"), "expand", "--format", "json", "-n", manifests, "-n", writeTemp(t, "expansions.yaml", expansions)))

	generated := strings.Split(ended.stdout, "---")
	if len(generated) < 5 {
		t.Fatalf("%+v", ended)
	}

	// Decoding and encoding sorts the keys.
	sorted := func(text string) string {
		var object unstructured.Unstructured
		if err := json.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}

		return asJSON(object.Object)
	}

	for _, object := range generated {
		theirs = append(theirs, sorted(object))
	}

	for _, message := range ownMessages(t, "-p", writeTemp(t, "policy.yaml", echo+expansions), manifests) {
		ours = append(ours, sorted(message[max(strings.Index(message, "{"), 0):]))
	}

	if diff := cmp.Diff(distinct(theirs), distinct(ours)); diff != "" {
		t.Errorf("(-gator +fleetvet):\n%s", diff)
	}
}
