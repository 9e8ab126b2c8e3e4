//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The two capacities, and the limit, are the same number as a float64.
const exactPolicy = `package studio

import data.fleetvet.v1

deny contains {"msg": sprintf("<label %s is refused>", [fault.key])} if {
	some labels in v1.label_maps
	some fault in k8s.validate_labels(labels.value)
}

deny contains {"msg": sprintf("<%s names no team>", [deployed.value.metadata.name])} if {
	some deployed in v1.objects
	not deployed.value.metadata.labels.team
}

deny contains {"msg": sprintf("<capacity %d is %d too many>", [counter.value.capacity, excess])} if {
	some counter in v1.counters
	excess := bigint.sub(counter.value.capacity, 8611686018427387904)
	excess > 0
}

deny contains {"msg": sprintf("<%s reports %s>", [finding.rule, finding.field])} if {
	some finding in data.fleetvet.findings
	finding.rule == "metadata/labels"
}
`

const exactPolicyTest = `package studio_test

test_prints if {
	found := data.studio.deny with input as parse_config_file("fleet.yaml")
	print([result.msg | some result in found])
}
`

func TestOnePolicyHasOneMeaning(t *testing.T) {
	t.Parallel()

	fleet := arenaFleet("arena", "b1", "1.4+eu", "capacity: 8}", "capacity: 8611686018427387904}\n        seats: {capacity: 8611686018427387905}")
	want := []string{
		"<arena names no team>", "<capacity 8611686018427387905 is 1 too many>", "<label build is refused>",
		"<metadata/labels reports spec.template.metadata.labels[build]>",
	}

	expect := func(host string, ended outcome) {
		t.Helper()

		got := regexp.MustCompile(`<[^<>]+>`).FindAllString(ended.stdout+ended.stderr, -1)
		if slices.Sort(got); !slices.Equal(want, got) {
			t.Errorf("%s (-want +got):\n%s\n%+v", host, cmp.Diff(want, got), ended)
		}
	}

	dir := t.TempDir()
	policy, manifest := writeText(t, filepath.Join(dir, "studio.rego"), exactPolicy), writeText(t, filepath.Join(dir, "fleet.yaml"), fleet)
	settings := fmt.Sprintf("policies: {paths: [%q], namespaces: [studio]}", policy)
	writeText(t, filepath.Join(dir, "studio_test.rego"), exactPolicyTest)
	writeText(t, filepath.Join(dir, ".fleetvet.yaml"), settings)

	for _, args := range []string{
		"check fleet.yaml",
		"eval -f raw -i fleet.yaml data.studio.deny[_].msg",
		"opa eval -f raw -d studio.rego -i fleet.yaml data.studio.deny[_].msg",
		"opa test -v studio.rego studio_test.rego",
	} {
		expect(args, run(t, commandIn(t, dir, fleetvet(t), strings.Fields(args)...)))
	}

	expect("the Go example", run(t, commandIn(t, dir, buildGoExample(t), policy, manifest)))

	g := startGuardedCluster(t)
	g.apply(t, g.export(t, settings))
	g.mount(t)
	g.write(t, "studio.rego", exactPolicy)
	g.serve(t)
	g.awaitAnswer(t, invalidFleet("probe"), deniedByWebhook)

	expect("the webhook", g.kubectl(t, fleet, "create", "-f", "-"))
}

// buildGoExample builds it as another module would, which may import nothing internal. It uses only the module cache.
func buildGoExample(t *testing.T) string {
	t.Helper()

	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}

	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(checkout, name))
		if err != nil {
			t.Fatal(err)
		}

		return string(data)
	}

	const module = "github.com/fleetvet/fleetvet"

	dir := t.TempDir()
	writeText(t, filepath.Join(dir, "main.go"), read("examples/go/main.go"))
	writeText(t, filepath.Join(dir, "go.sum"), read("go.sum"))
	writeText(t, filepath.Join(dir, "go.mod"),
		strings.Replace(read("go.mod"), module, "games.example/gate", 1)+fmt.Sprintf("\nrequire %s v0.0.0\nreplace %[1]s => %q\n", module, checkout))

	build := commandIn(t, dir, tool(t, "go"), "build", "-ldflags=-s -w", "-o", "gate", ".")
	build.Env = append(build.Environ(), "GOPROXY=off", "GOWORK=off")

	if ended := run(t, build); ended.code != 0 {
		t.Fatal(ended.stderr)
	}

	return filepath.Join(dir, "gate")
}

func TestTheStepForEditorsDeclaresTheBuiltins(t *testing.T) {
	t.Parallel()

	page, err := os.ReadFile("../docs/policies.md")
	if err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()
	writeText(t, filepath.Join(dir, "studio.rego"), exactPolicy)

	// Regal can tell that the last argument is a result only if it knows the builtin.
	writeText(t, filepath.Join(dir, "other.rego"), "package studio\n\nsame if {\n\tbigint.cmp(1, 1, order)\n\torder == 0\n}\n")

	if ended := run(t, commandIn(t, dir, tool(t, "opa"), "check", "studio.rego")); !strings.Contains(ended.stderr, "undefined function bigint.sub") {
		t.Errorf("stock OPA needs no declarations: %+v", ended)
	}

	step := commandIn(t, dir, "sh", "-ec", blockWith(t, string(page), "opa capabilities"))
	step.Env = append(step.Environ(), "PATH="+filepath.Dir(fleetvet(t))+string(os.PathListSeparator)+os.Getenv("PATH"))

	if ended := run(t, step); ended.code != 0 {
		t.Fatal(ended.stderr)
	}

	mustRunIn(t, dir, tool(t, "opa"), "check", "--strict", "--capabilities", "capabilities.json", "studio.rego")

	lint := commandIn(t, dir, tool(t, "regal"), "lint", "-f", "json", ".")
	lint.Env = append(lint.Environ(), "REGAL_DISABLE_VERSION_CHECK=true")

	if said := run(t, lint).stdout; strings.Contains(said, "unresolved") || !strings.Contains(said, "function-arg-return") {
		t.Errorf("Regal says:\n%s", said)
	}
}
