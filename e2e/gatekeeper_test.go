//go:build e2e

package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/document"
)

// gitOpsKind matches the kinds whose fields the templates leave to the API server.
var gitOpsKind = regexp.MustCompile(`\.toolkit\.fluxcd\.io$|^App\w+\.argoproj\.io$`)

// admissible returns, as JSON, the objects in a file that could reach a webhook. It opens Lists, which gator does not.
// The file is complete if gator gets all its documents, and checks all their fields.
func admissible(t *testing.T, file string) (objects []string, complete bool) {
	t.Helper()

	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}

	complete = true

	for _, doc := range document.Read(file, data) {
		if doc.Class != document.Object || doc.Text("metadata", "deletionTimestamp") != "" {
			complete = false

			continue
		}

		complete = complete && !gitOpsKind.MatchString(doc.Type().GroupKind().String())

		value, err := ast.JSON(doc.Value)
		if err != nil {
			t.Fatal(err)
		}

		exact, _ := json.Marshal(value)
		objects = append(objects, asGatorReadsIt(t, exact))
	}

	return objects, complete
}

// asGatorReadsIt gives an object one spelling, by which it is found again in gator's output.
func asGatorReadsIt(t *testing.T, object []byte) string {
	t.Helper()

	var rounded any
	if err := json.Unmarshal(object, &rounded); err != nil {
		t.Fatal(err)
	}

	text, _ := json.Marshal(rounded)

	return string(text)
}

// stockGator reviews the files' objects in one run, with the constraints widened to all their kinds and owners.
func stockGator(t *testing.T, configuration string, files []string) verdicts {
	t.Helper()

	sources, kinds := map[string][]string{}, map[string]bool{}

	for _, file := range files {
		objects, _ := admissible(t, file)
		for _, object := range objects {
			var head struct{ Kind string }

			_ = json.Unmarshal([]byte(object), &head)
			sources[object], kinds[strings.ToUpper(head.Kind[:1])+head.Kind[1:]] = append(sources[object], file), true
		}
	}

	configuration += fmt.Sprintf("\nadmission: {agones: {exempt: false}, match: {kinds: [%s]}}\n", strings.Join(slices.Sorted(maps.Keys(kinds)), ", "))
	policy := writeText(t, filepath.Join(t.TempDir(), "policy.yaml"), withConfiguration(t, configuration, "export", "gatekeeper").stdout)
	objects := writeText(t, filepath.Join(t.TempDir(), "objects.yaml"), "# objects\n"+strings.Join(slices.Sorted(maps.Keys(sources)), "\n---\n"))

	var violations []struct {
		Msg, EnforcementAction string
		Metadata               struct{ Details struct{ Rule, Field string } }
		ViolatingObject        json.RawMessage
	}

	result := run(t, exec.Command(tool(t, "gator"), "test", "-o", "json", "-f", policy, "-f", objects))
	if err := json.Unmarshal([]byte(result.stdout), &violations); err != nil {
		t.Fatalf("%v: %.2000s", err, result.stderr)
	}

	found := verdicts{}

	for _, violation := range violations {
		origins, details := sources[asGatorReadsIt(t, violation.ViolatingObject)], violation.Metadata.Details
		if origins == nil {
			t.Fatalf("no file holds %.500s", violation.ViolatingObject)
		}

		for _, file := range origins {
			found.add(file, editionFinding{
				Rule: details.Rule, Field: details.Field,
				Message: afterField(violation.Msg, details.Field), IsError: violation.EnforcementAction == "deny",
			})
		}
	}

	return found
}

func compareWithGator(t *testing.T, files []string, portable verdicts) {
	t.Helper()

	files = slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		_, complete := admissible(t, file)

		return !complete
	})
	found := stockGator(t, "", files)

	for _, file := range files {
		if !slices.Equal(portable[file], found[file]) {
			t.Errorf("%s (-conftest +gator):\n%s", file, gocmp.Diff(portable[file], found[file]))
		}
	}

	t.Logf("compared %d files, %d of them with findings", len(files), len(found))
}

// admissionCase is a request, with its objects as YAML.
type admissionCase struct {
	name, operation, user, object, old string
	// want holds a pattern for each violation.
	want []string
}

// exportedObject picks a template or a constraint from the export.
func exportedObject(t *testing.T, stream, name string) string {
	t.Helper()

	for document := range strings.SplitSeq(stream, "\n---\n") {
		if strings.Contains(document, "\n  name: "+name+"\n") {
			return document + "\n"
		}
	}

	t.Fatalf("the export has no %s", name)

	return ""
}

func gatorVerify(t *testing.T, template, constraint string, cases []admissionCase) {
	t.Helper()

	dir := t.TempDir()
	writeText(t, filepath.Join(dir, "template.yaml"), template)
	writeText(t, filepath.Join(dir, "constraint.yaml"), constraint)

	suite := bytes.NewBufferString(`apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
- name: requests
  template: template.yaml
  constraint: constraint.yaml
  cases:
`)

	for i, next := range cases {
		writeText(t, filepath.Join(dir, fmt.Sprintf("%d.yaml", i)), next.review(t))

		fmt.Fprintf(suite, "  - name: %q\n    object: %d.yaml\n    assertions:\n    - violations: %d\n", next.name, i, len(next.want))
		for _, pattern := range next.want {
			fmt.Fprintf(suite, "    - message: %q\n", pattern)
		}
	}

	result := run(t, exec.Command(tool(t, "gator"), "verify", "-v", writeText(t, filepath.Join(dir, "suite.yaml"), suite.String())))
	if result.code != 0 || strings.Count(result.stdout, "--- PASS") != len(cases)+1 {
		t.Errorf("%s%s", result.stdout, result.stderr)
	}
}

func (c admissionCase) review(t *testing.T) string {
	t.Helper()

	var head struct{ APIVersion, Kind string }
	if err := yaml.Unmarshal([]byte(cmp.Or(c.object, c.old)), &head); err != nil {
		t.Fatal(err)
	}

	group, version := "", head.APIVersion
	if before, after, found := strings.Cut(head.APIVersion, "/"); found {
		group, version = before, after
	}

	return fmt.Sprintf(`apiVersion: admission.k8s.io/v1
kind: AdmissionReview
request: {operation: %s, namespace: games, userInfo: {username: %q}, kind: {group: %q, version: %s, kind: %s},
  object: %s,
  oldObject: %s}
`, c.operation, c.user, group, version, head.Kind, c.object, c.old)
}

const stockController = "system:serviceaccount:agones-system:agones-controller"

// sampleGameServer has a bad label.
func sampleGameServer(metadata string) string {
	return fmt.Sprintf(`{apiVersion: agones.dev/v1, kind: GameServer, metadata: {name: arena-1, namespace: games, %s, %s},
  spec: {template: {spec: {containers: [%s]}}}}`, badLabel, metadata, gameContainer)
}

func ownedBy(apiVersion, kind string) string {
	return fmt.Sprintf("ownerReferences: [{apiVersion: %s, kind: %s, name: arena, uid: '1', controller: true}]", apiVersion, kind)
}

func TestGatekeeperTrapsNoObject(t *testing.T) {
	t.Parallel()

	const (
		label   = `metadata.labels\[build\]: .* \[metadata/labels\]`
		sidecar = "{name: logs, image: 'registry.example/logs:1', imagePullPolicy: Sometimes}"
		other   = "{name: stats, image: 'registry.example/stats:1'}"
	)

	good, bad := sampleFleet("", "replicas: 1", gameContainer), sampleFleet(badLabel, "replicas: 1", gameContainer)
	terminating := sampleFleet(badLabel+", deletionTimestamp: '2031-04-05T18:00:00Z'", "", gameContainer)
	withSidecar := sampleFleet("", "", gameContainer+", "+sidecar)
	stream := withConfiguration(t, "", "export", "gatekeeper").stdout

	gatorVerify(t, exportedObject(t, stream, "fleetvetcore"), exportedObject(t, stream, "fleetvet-core-deny"), []admissionCase{
		{name: "a good Fleet", operation: "CREATE", object: good},
		{name: "a bad Fleet", operation: "CREATE", object: bad, want: []string{label}},
		{name: "an update brings a fault", operation: "UPDATE", object: bad, old: good, want: []string{label}},
		{name: "an invalid Fleet is scaled", operation: "UPDATE", object: sampleFleet(badLabel, "replicas: 9", gameContainer), old: bad},
		{name: "one bad value for another", operation: "UPDATE", object: strings.Replace(bad, "+eu", "+us", 1), old: bad, want: []string{label}},
		{
			name: "only the new fault, in plain digits", operation: "UPDATE", object: sampleFleet(badLabel, "replicas: -2000000", gameContainer), old: bad,
			want: []string{"replicas -2000000 must be"},
		},
		{name: "a faulty entry moves", operation: "UPDATE", object: sampleFleet("", "", gameContainer+", "+other+", "+sidecar), old: withSidecar},
		{
			name: "another entry takes its place", operation: "UPDATE", object: strings.Replace(withSidecar, "name: logs", "name: stats", 1), old: withSidecar,
			want: []string{"imagePullPolicy"},
		},
		{
			name: "one more unnamed entry with the fault", operation: "UPDATE",
			object: sampleFleet("", "priorities: [{type: Sum, key: a}, {type: Sum, key: b}]", gameContainer),
			old:    sampleFleet("", "priorities: [{type: Sum, key: a}]", gameContainer),
			want:   []string{`priorities\[0\]`, `priorities\[1\]`},
		},
		{name: "a finalizer is removed", operation: "UPDATE", object: terminating, old: terminating},
		{name: "a fault while terminating", operation: "UPDATE", object: terminating, old: good, want: []string{label}},
		{name: "created as terminating", operation: "CREATE", object: terminating, want: []string{label}},
		{name: "a deletion", operation: "DELETE", old: bad},
	})
}

func TestGatekeeperStopsNoGameServer(t *testing.T) {
	t.Parallel()

	denied := []string{"metadata/labels"}
	alone, controlled := sampleGameServer(""), sampleGameServer(ownedBy("agones.dev/v1", "GameServerSet"))
	set := strings.Replace(sampleFleet(badLabel+", "+ownedBy("agones.dev/v1", "Fleet"), "replicas: 1", gameContainer), "kind: Fleet", "kind: GameServerSet", 1)
	goodFleet, badFleet := sampleFleet("", "", gameContainer), sampleFleet(badLabel, "", gameContainer)

	for configuration, cases := range map[string][]admissionCase{
		"": {
			{name: "a user's own GameServer", operation: "CREATE", object: alone, want: denied},
			{name: "a GameServer update", operation: "UPDATE", object: alone, old: strings.Replace(alone, "+eu", "", 1), want: denied},
			{name: "a set's GameServer", operation: "CREATE", user: stockController, object: controlled},
			{name: "a Fleet's set", operation: "CREATE", user: stockController, object: set},
			{name: "a forged owner", operation: "CREATE", user: "dana", object: controlled, want: denied},
			{name: "an owner outside Agones", operation: "CREATE", user: stockController, object: sampleGameServer(ownedBy("example.com/v1", "GameServerSet")), want: denied},
			{name: "the autoscaler", operation: "UPDATE", user: stockController, object: badFleet, old: goodFleet},
		},
		"admission: {agones: {serviceAccount: games/agones}}": {
			{name: "the named controller", operation: "CREATE", user: "system:serviceaccount:games:agones", object: controlled},
			{name: "a copied owner reference", operation: "CREATE", user: stockController, object: controlled, want: denied},
		},
	} {
		stream := withConfiguration(t, configuration, "export", "gatekeeper").stdout
		gatorVerify(t, exportedObject(t, stream, "fleetvetcore"), exportedObject(t, stream, "fleetvet-core-deny"), cases)
	}
}

func TestGatekeeperAdmitsWhatAClusterHolds(t *testing.T) {
	t.Parallel()

	args := []string{"test", "-f", writeText(t, filepath.Join(t.TempDir(), "policy.yaml"), withConfiguration(t, "", "export", "gatekeeper").stdout)}

	var live []string

	for file, next := range corpusManifests(t) {
		if next.Group() == "live" {
			objects, _ := admissible(t, file)
			live = append(live, objects...)
		}
	}

	// The bad Fleet shows that the constraints, with their own match, are at work.
	objects := "# objects\n" + strings.Join(append(live, sampleFleet(badLabel, "", gameContainer)), "\n---\n")

	result := run(t, exec.Command(tool(t, "gator"), append(args, "-f", writeText(t, filepath.Join(t.TempDir(), "live.yaml"), objects))...))
	if len(live) == 0 || result.code != 1 || strings.Count(result.stdout, `-deny"]`) != 1 {
		t.Errorf("%d live objects: %+v", len(live), result)
	}
}

func TestHouseRulesTakeConstraintParameters(t *testing.T) {
	t.Parallel()

	const configuration = "house: {replicas: {min: 2, max: 10}, requiredLabels: {team: }}"

	templates := withConfiguration(t, configuration, "export", "gatekeeper", "--only", "templates").stdout
	template := writeText(t, filepath.Join(t.TempDir(), "template.yaml"), exportedObject(t, templates, "fleetvethouse"))

	for _, test := range []struct {
		parameters, replicas string
		want                 []string
	}{
		{"", "20", []string{"above the maximum of 10", `"team" is required`}},
		{"parameters: {replicas: {max: 1000000}}", "1000001", []string{"1000001 is above the maximum of 1000000", `"team" is required`}},
		{"parameters: {replicas: {max: 5}, requiredLabels: {}}", "1", nil},
		{"parameters: {rules: [house/replicas]}", "1", []string{"below the minimum of 2"}},
		{"parameters: {rules: []}", "1", nil},
		{"parameters: {rules: [house/replica]}", "1", []string{`Unsupported value: "house/replica"`}},
		{"parameters: {replica: {max: 5}}", "1", []string{"unknown field"}},
		{"parameters: {counterCapacity: {max: 5}}", "1", []string{"must be of type string"}},
	} {
		objects := fmt.Sprintf("# objects\n{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: FleetvetHouse, metadata: {name: ours},\n"+
			"  spec: {match: {kinds: [{apiGroups: [agones.dev], kinds: [Fleet]}]}, %s}}\n---\n%s",
			test.parameters, sampleFleet("", "replicas: "+test.replicas, gameContainer))

		result := run(t, exec.Command(tool(t, "gator"), "test", "-f", template, "-f", writeText(t, filepath.Join(t.TempDir(), "objects.yaml"), objects)))
		output := strings.ReplaceAll(result.stdout+result.stderr, `\"`, `"`)

		missing := slices.ContainsFunc(test.want, func(text string) bool { return !strings.Contains(output, text) })
		if missing || result.code != min(len(test.want), 1) || strings.Count(output, "Message:") > len(test.want) {
			t.Errorf("%s: want %q, got %+v", test.parameters, test.want, result)
		}
	}
}

func TestTemplatesPassClientSideApply(t *testing.T) {
	t.Parallel()

	const definition = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
"metadata": {"name": "constrainttemplates.templates.gatekeeper.sh"},
"spec": {"group": "templates.gatekeeper.sh", "scope": "Cluster", "names": {"kind": "ConstraintTemplate", "plural": "constrainttemplates"},
  "versions": [{"name": "v1", "served": true, "storage": true,
    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}`

	server := startCluster(t)

	for _, step := range []struct {
		stdin string
		args  []string
	}{
		{definition, []string{"apply", "-f", "-"}},
		{"", []string{"wait", "--for", "condition=Established", "crd", "--all"}},
		{withConfiguration(t, "", "export", "gatekeeper", "--only", "templates").stdout, []string{"apply", "-f", "-"}},
	} {
		if result := server.kubectl(t, step.stdin, step.args...); result.code != 0 {
			t.Fatalf("kubectl %s: %.2000s", step.args, result.stderr)
		}
	}
}
