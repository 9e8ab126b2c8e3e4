//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/open-policy-agent/opa/v1/ast"
	"golang.org/x/tools/txtar"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/export/portability"
	"github.com/fleetvet/fleetvet/policies"
)

// editionFinding is a finding in the terms that all hosts share.
type editionFinding struct {
	Rule, Field, Message string
	IsError              bool
}

// verdicts maps a file to its findings, sorted.
type verdicts map[string][]editionFinding

func (v verdicts) add(file string, finding editionFinding) {
	// The portable edition's messages also name the object, the field and the rule.
	finding.Message = strings.TrimSuffix(finding.Message, " ["+finding.Rule+"]")

	v[file] = append(v[file], finding)
	slices.SortFunc(v[file], func(a, b editionFinding) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	v[file] = slices.Compact(v[file])
}

// afterField drops what a stock host's message puts before the fault itself.
func afterField(message, field string) string {
	if _, fault, found := strings.Cut(message, field+": "); found {
		return fault
	}

	return message
}

func writeText(t *testing.T, path, text string) string {
	t.Helper()

	if err := corpus.Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}

	return path
}

// withConfiguration runs fleetvet under the text of a configuration.
func withConfiguration(t *testing.T, configuration string, args ...string) outcome {
	t.Helper()

	file := writeText(t, filepath.Join(t.TempDir(), "config.yaml"), configuration)

	result := run(t, exec.Command(fleetvet(t), append(args, "--config", file)...))
	if result.code > 1 {
		t.Fatalf("fleetvet %s: %s", args[0], result.stderr)
	}

	return result
}

func exportPolicy(t *testing.T, configuration string) string {
	t.Helper()

	dir := t.TempDir()
	withConfiguration(t, configuration, "export", "conftest", dir)

	return dir
}

// readConftestJSON reads what conftest prints, and what fleetvet check does.
func readConftestJSON(t *testing.T, result outcome, trim func(message, field string) string) verdicts {
	t.Helper()

	type reported struct {
		Msg      string
		Metadata struct{ Rule, Field string }
	}

	var files []struct {
		Filename           string
		Failures, Warnings []reported
	}

	if err := json.Unmarshal([]byte(result.stdout), &files); err != nil {
		t.Fatalf("%v: %s", err, result.stderr)
	}

	found := verdicts{}

	for _, file := range files {
		for i, next := range slices.Concat(file.Failures, file.Warnings) {
			found.add(file.Filename, editionFinding{
				Rule: next.Metadata.Rule, Field: next.Metadata.Field,
				Message: trim(next.Msg, next.Metadata.Field), IsError: i < len(file.Failures),
			})
		}
	}

	return found
}

var unparsable = regexp.MustCompile(`(?s)parse configurations: .*, path: (\S+)\s*$`)

// stockConftest checks the files in one run, and returns those that it could parse: any other ends the run.
func stockConftest(t *testing.T, policy string, files []string) (verdicts, []string) {
	t.Helper()

	for files = slices.Clone(files); ; {
		result := run(t, exec.Command(tool(t, "conftest"), append([]string{"test", "--strict", "-p", policy, "-o", "json"}, files...)...))

		match := unparsable.FindStringSubmatch(result.stderr)
		if match == nil || !slices.Contains(files, match[1]) {
			return readConftestJSON(t, result, afterField), files
		}

		files = slices.DeleteFunc(files, func(file string) bool { return file == match[1] })
	}
}

func portableAnalysis(t *testing.T) *portability.Analysis {
	t.Helper()

	portable, err := portability.Load()
	if err != nil {
		t.Fatal(err)
	}

	return portable
}

// corpusManifests returns the cases that are one file, by path. Stock hosts render no chart or package.
func corpusManifests(t *testing.T) map[string]corpus.Case {
	t.Helper()

	cases, err := corpus.Unpack(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}

	manifests := map[string]corpus.Case{}

	for _, next := range cases {
		// Stock hosts have parsers of their own, so the cases on reading YAML are not theirs.
		if info, err := os.Stat(next.Path); err == nil && info.Mode().IsRegular() && next.Group() != "yaml" {
			manifests[next.Path] = next
		}
	}

	return manifests
}

var numberValue = regexp.MustCompile(`(?m)[:-] (-?\d[\d.]*(?:e\+?\d+)?)[,}]*$`)

// holdsLargeNumber reports whether a host would have to round a value in the file.
func holdsLargeNumber(t *testing.T, file string) bool {
	t.Helper()

	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}

	return slices.ContainsFunc(numberValue.FindAllSubmatch(data, -1), func(match [][]byte) bool {
		number, _ := strconv.ParseFloat(string(match[1]), 64)

		return number >= 1<<53 || number <= -(1<<53)
	})
}

func TestPortableEditionOnTheCorpus(t *testing.T) {
	t.Parallel()

	cases := corpusManifests(t)
	found, parsed := stockConftest(t, exportPolicy(t, ""), slices.Sorted(maps.Keys(cases)))

	t.Run("finds 85% of the Agones faults with no false error", func(t *testing.T) { scoreAgonesCases(t, cases, found) })
	t.Run("agrees with the full edition", func(t *testing.T) { compareEditions(t, parsed, found) })
	t.Run("agrees with Gatekeeper", func(t *testing.T) { compareWithGator(t, parsed, found) })
}

func scoreAgonesCases(t *testing.T, cases map[string]corpus.Case, found verdicts) {
	t.Helper()

	faults, caught, clean := 0, 0, 0

	for file, next := range cases {
		var reported []corpus.Reported
		for _, finding := range found[file] {
			reported = append(reported, corpus.Reported{IsError: finding.IsError, Field: finding.Field, Message: finding.Message})
		}

		switch err := next.Verify(reported); {
		case next.Expect == corpus.ExpectClean && !holdsLargeNumber(t, file):
			if clean++; err != nil {
				t.Errorf("%s: %v", next.Name, err)
			}
		case next.Expect != corpus.ExpectClean && slices.Contains([]string{"metadata", "numbers", "agones", "pod"}, next.Group()):
			if faults++; err == nil {
				caught++
			} else {
				t.Logf("missed %s", next.Name)
			}
		}
	}

	t.Logf("found %d of %d faults, and checked %d clean cases", caught, faults, clean)

	if clean == 0 || 100*caught < 85*faults {
		t.Fail()
	}
}

func compareEditions(t *testing.T, files []string, portable verdicts) {
	t.Helper()

	all, err := catalog.Load()
	if err != nil {
		t.Fatal(err)
	}

	// The other rules could cover a portable one's finding with their own.
	levels := []string{"rules:"}

	for _, rule := range all.Rules {
		if portableAnalysis(t).WhyNot(rule) != "" {
			levels = append(levels, fmt.Sprintf("  %s: 'off'", rule.ID))
		}
	}

	checked := withConfiguration(t, strings.Join(levels, "\n"), append([]string{"check", "-o", "json"}, files...)...)
	full := readConftestJSON(t, checked, func(message, _ string) string { return message })

	aboutRounding := func(finding editionFinding) bool {
		return strings.HasPrefix(finding.Rule, "numbers/") || strings.Contains(finding.Message, "the number")
	}

	for _, file := range files {
		want, got := slices.Clone(full[file]), slices.Clone(portable[file])
		if holdsLargeNumber(t, file) {
			want, got = slices.DeleteFunc(want, aboutRounding), slices.DeleteFunc(got, aboutRounding)
		}

		if !slices.Equal(want, got) {
			t.Errorf("%s (-full +portable):\n%s", file, cmp.Diff(want, got))
		}
	}

	t.Logf("compared %d files, %d of them with findings", len(files), len(full))
}

// exampleSet is the examples of the portable rules that need one configuration.
type exampleSet struct {
	// bad and good map a file to its rule.
	bad, good map[string]string
}

func (e exampleSet) files() []string {
	return slices.Concat(slices.Sorted(maps.Keys(e.bad)), slices.Sorted(maps.Keys(e.good)))
}

func portableExamples(t *testing.T) map[string]exampleSet {
	t.Helper()

	sets, dir := map[string]exampleSet{}, t.TempDir()

	for _, rule := range portableAnalysis(t).Rules {
		example, err := rule.Example(policies.Files)
		if err != nil {
			t.Fatal(err)
		}

		set, found := sets[string(example.Config)]
		if !found {
			set = exampleSet{bad: map[string]string{}, good: map[string]string{}}
			sets[string(example.Config)] = set
		}

		write := func(into map[string]string, folder string, files []txtar.File) {
			for _, file := range files {
				into[writeText(t, filepath.Join(dir, rule.ID, folder, file.Name), string(file.Data))] = rule.ID
			}
		}

		write(set.bad, "bad", example.Bad)
		write(set.good, "good", example.Good)
	}

	return sets
}

// A rule that a host leaves undefined finds nothing and fails nothing, so each must be seen to fire.
func TestEveryExportedRuleFires(t *testing.T) {
	t.Parallel()

	t.Run("gator", func(t *testing.T) { eachRuleFires(t, stockGator, "flux/oci-tag", "schema/unrecognized") })
	t.Run("conftest", func(t *testing.T) {
		eachRuleFires(t, func(t *testing.T, configuration string, files []string) verdicts {
			t.Helper()

			found, _ := stockConftest(t, exportPolicy(t, configuration), files)

			return found
		})
	})
}

func eachRuleFires(t *testing.T, host func(t *testing.T, configuration string, files []string) verdicts, leftOut ...string) {
	t.Helper()
	t.Parallel()

	// Each configuration is an export of its own, which the host has to compile.
	for configuration, set := range portableExamples(t) {
		rules := slices.Compact(slices.Sorted(maps.Values(set.bad)))

		t.Run(fmt.Sprintf("%d from %s", len(rules), rules[0]), func(t *testing.T) {
			t.Parallel()

			fired := map[string]bool{}

			for file, findings := range host(t, configuration, set.files()) {
				for _, finding := range findings {
					if finding.Rule != set.bad[file] {
						t.Errorf("%s: %+v", file, finding)
					}

					fired[finding.Rule] = true
				}
			}

			for _, rule := range rules {
				if !fired[rule] && !slices.Contains(leftOut, rule) {
					t.Errorf("%s does not fire on its bad example", rule)
				}
			}
		})
	}
}

// sampleFleet is a valid Fleet, unless the arguments make it otherwise. All are YAML in flow style.
func sampleFleet(metadata, spec, containers string) string {
	return fmt.Sprintf(`{apiVersion: agones.dev/v1, kind: Fleet, metadata: {name: arena, namespace: games, %s},
  spec: {template: {spec: {template: {spec: {containers: [%s]}}, container: game}}, %s}}`, metadata, containers, spec)
}

const (
	gameContainer = "{name: game, image: 'registry.example/arena:2.4'}"
	badLabel      = "labels: {build: 1.4.0+eu}"
)

func TestStockOPAShowsAFleetsFaults(t *testing.T) {
	t.Parallel()

	policy := exportPolicy(t, "")

	for name, test := range map[string]struct{ document, want string }{
		"good.yaml": {sampleFleet("", "replicas: 432000000", gameContainer), `[]`},
		"bad.yaml": {
			sampleFleet(badLabel, "replicas: 2147483648", gameContainer),
			`[["metadata/labels","metadata.labels[build]"],["numbers/overflow","spec.replicas"]]`,
		},
		// Some versions of OPA take 10.0 for 1.
		"floats.json": {
			`{"apiVersion": "agones.dev/v1", "kind": "GameServer", "metadata": {"name": "a"}, "spec": {"counters": {"a": {"count": 10.0, "capacity": 1}},
			"template": {"spec": {"containers": [{"name": "game", "image": "registry.example/arena:2.4"}]}}}}`,
			`[["numbers/count-above-capacity","spec.counters.a.count"]]`,
		},
	} {
		file := writeText(t, filepath.Join(t.TempDir(), name), test.document)

		result := run(t, exec.Command(tool(t, "opa"), "eval", "-d", policy, "-i", file, "-f", "raw", "--strict-builtin-errors",
			"{[finding.rule, finding.field] | some finding in data.fleetvet.findings}"))
		if got := strings.TrimSpace(result.stdout); got != test.want {
			t.Errorf("%s: got %s%s, want %s", name, got, result.stderr, test.want)
		}
	}
}

func TestPortableEditionUnderConftest(t *testing.T) {
	t.Parallel()

	policy, bad := exportPolicy(t, ""), sampleFleet(badLabel, "", gameContainer)
	overfull := strings.Replace(sampleFleet("", "", gameContainer), "container: game", "counters: {rooms: {count: 9, capacity: 8}}", 1)

	own := func(text string) string {
		return writeText(t, filepath.Join(t.TempDir(), "own.rego"), "package main\n"+text)
	}

	for name, test := range map[string]struct {
		document string
		flags    []string
		code     int
		want     string
	}{
		"a message names object, field and rule": {bad, nil, 1, `FAIL .* Fleet games/arena: metadata.labels\[build\]: label value .* \[metadata/labels\]`},
		"a warning does not fail":                {overfull, nil, 0, `WARN .* \[numbers/count-above-capacity\]`},
		"a List is opened":                       {"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: List, items: [" + bad + "]}]}", nil, 1, `Fleet games/arena`},
		"a typed list lends its kind":            {"{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a, " + badLabel + "}}]}", nil, 1, `ConfigMap a: `},
		"other documents pass":                   {"a: 1\n---\n\n---\njust text\n---\n{kind: 1, apiVersion: [], items: 2}", nil, 0, ` 0 failures`},
		"no builtin fails":                       {bad, []string{"--show-builtin-errors", "--all-namespaces"}, 1, ` 1 failure,`},
		"an exception names a rule":              {bad, []string{"-p", own(`exception contains ["metadata/labels"] if input.metadata.name == "arena"`)}, 0, ` 0 failures`},
		"an exception names them all":            {bad, []string{"-p", own(`exception contains ["fleetvet"]`)}, 0, ` 0 failures`},
		"--combine names the file":               {bad, []string{"--combine"}, 1, `FAIL - Combined - main - \S+input.yaml: Fleet games/arena: metadata.labels\[build\]: `},
		"--combine takes every document":         {overfull + "\n---\n\n---\ntext\n---\n{apiVersion: v1, kind: List, items: [" + bad + "]}", []string{"--combine", "--show-builtin-errors"}, 1, ` 1 warning, 1 failure,`},
		"--combine excepts by document":          {bad + "\n---\n" + strings.Replace(bad, "name: arena", "name: old", 1), []string{"--combine", "-p", own(`exception contains ["fleetvet"] if input.metadata.name == "old"`)}, 1, `Fleet games/arena(?s:.*) 1 failure,`},
		"the team's own rules run too, in v0":    {bad, []string{"--rego-version", "v0", "-p", own(`deny["ours"] { true }`)}, 1, ` 2 failures`},
	} {
		t.Run(name, func(t *testing.T) {
			file := writeText(t, filepath.Join(t.TempDir(), "input.yaml"), "# a manifest\n"+test.document)

			result := run(t, exec.Command(tool(t, "conftest"), append([]string{"test", "--no-color", "-p", policy, file}, test.flags...)...))
			if result.code != test.code || !regexp.MustCompile(test.want).MatchString(result.stdout) {
				t.Errorf("want exit %d and %s, got %+v", test.code, test.want, result)
			}
		})
	}
}

// Gatekeeper 3.19 has OPA 1.5, whose type checker refuses Rego that later ones take. This OPA is older still.
func TestPortableEditionUnderAnOldOPA(t *testing.T) {
	t.Parallel()

	old, dir := tool(t, "opa-0.70"), t.TempDir()

	var objects []string

	for _, file := range portableExamples(t)[""].files() {
		inFile, _ := admissible(t, file)
		objects = append(objects, inFile...)
	}

	list := writeText(t, filepath.Join(dir, "list.json"), `{"apiVersion": "v1", "kind": "List", "items": [`+strings.Join(objects, ",")+"]}")
	args := []string{"eval", "-d", exportPolicy(t, ""), "-i", list, "-f", "pretty", "data.fleetvet.findings"}

	got, want := run(t, exec.Command(old, args...)), run(t, exec.Command(tool(t, "opa"), args...))
	if diff := cmp.Diff(want.stdout, got.stdout); diff != "" || !strings.Contains(got.stdout, "metadata/labels") {
		t.Errorf("%s(-opa +old):\n%s", got.stderr, diff)
	}

	for _, doc := range document.Read("templates.yaml", []byte(withConfiguration(t, "", "export", "gatekeeper", "--only", "templates").stdout)) {
		libs, err := doc.Value.Find(ast.MustParseRef("x.spec.targets[0].code[0].source.libs")[1:])
		if err != nil {
			t.Fatal(err)
		}

		folder := filepath.Join(dir, doc.Name())
		for i := range libs.(*ast.Array).Len() {
			writeText(t, filepath.Join(folder, fmt.Sprintf("%d.rego", i)), string(libs.(*ast.Array).Elem(i).Value.(ast.String)))
		}

		if result := run(t, exec.Command(old, "check", "--v1-compatible", folder)); result.code != 0 {
			t.Errorf("%s: %s", doc.Title(), result.stderr)
		}
	}
}
