package conftest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

const fleet = `apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
  labels: {app.kubernetes.io/name: arena}
spec:
  replicas: 9007199254740993
  ports:
    - name: game
`

func write(t *testing.T, name, text string) {
	t.Helper()

	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}

	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// load compiles package main with these rules, from policy/main.rego in a new working directory.
func load(t *testing.T, rules string, options checker.PolicyOptions) (*conftest.Checker, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "policy/main.rego", "package main\n"+rules)
	write(t, "policy/extra.yaml", "limit: 9007199254740993\n")

	options.Policies = []string{"policy"}

	return conftest.Load(t.Context(), options)
}

func mustLoad(t *testing.T, rules string, options checker.PolicyOptions) *conftest.Checker {
	t.Helper()

	set, err := load(t, rules, options)
	if err != nil {
		t.Fatal(err)
	}

	return set
}

func request(name, text string) checker.Request {
	return checker.Request{Document: document.Read(name, []byte(text))[0]}
}

func lines(verdict checker.Verdict) []string {
	var got []string

	slices.SortFunc(verdict.Findings, finding.Compare)

	for _, f := range verdict.Findings {
		got = append(got, fmt.Sprintf("%s:%d:%d %s %s (%s) %s", f.At.File, f.At.Line, f.At.Column, f.Severity, f.Rule, f.Path, f.Message))
	}

	for _, tally := range verdict.Tallies {
		got = append(got, fmt.Sprintf("%s: %d passed, %d excused", tally.Namespace, tally.Successes, len(tally.Exceptions)))
	}

	return got
}

func TestResults(t *testing.T) {
	for name, test := range map[string]struct{ rules, want string }{
		"rule names": {
			`deny contains "a"
			violation_x_1 contains {"msg": "b"}
			warn_big contains "c"
			denyX contains "ignored"
			warning contains "ignored"`,
			"f.yaml:1:1 error main/deny () a|f.yaml:1:1 error main/violation_x_1 () b|f.yaml:1:1 warning main/warn_big () c|main: 0 passed, 0 excused",
		},
		"each body is a test": {
			`deny contains "a" if input.kind == "Pod"
			deny contains "b" if input.kind == "Job"
			deny contains "c" if input.kind == "Fleet"`,
			"f.yaml:1:1 error main/deny () c|main: 2 passed, 0 excused",
		},
		"a complete rule": {`deny := ["a"]`, "f.yaml:1:1 error main/deny () a|main: 0 passed, 0 excused"},
		"an exception by suffix": {
			`deny contains "a"
			deny_x contains "b"
			warn_x contains "c"
			exception contains ["x"]`,
			"f.yaml:1:1 error main/deny () a|main: 0 passed, 2 excused",
		},
		"an excused rule does not run": {
			`deny contains "a" if to_number(input.kind)
			exception contains [""]`,
			"main: 0 passed, 1 excused",
		},
		"exact integers and our builtins": {
			`deny contains sprintf("%d %s", [input.spec.replicas, bigint.via_float64(input.spec.replicas)])`,
			"f.yaml:1:1 error main/deny () 9007199254740993 9007199254740992|main: 0 passed, 0 excused",
		},
		"a path": {
			`deny contains {"msg": "a", "rule": "FV1", "path": ["spec", "ports", 0, "name"]}`,
			"f.yaml:9:13 error FV1 (spec.ports[0].name) a|main: 0 passed, 0 excused",
		},
		"a path as text": {
			`deny contains {"msg": "a", "path": p} if some p in ["spec.ports[0].name", "metadata.labels[app.kubernetes.io/name]", "other.yaml"]`,
			"f.yaml:1:1 error main/deny () a|f.yaml:5:36 error main/deny (metadata.labels[app.kubernetes.io/name]) a|" +
				"f.yaml:9:13 error main/deny (spec.ports[0].name) a|main: 0 passed, 0 excused",
		},
		"_loc": {
			`deny contains {"msg": "a", "_loc": l} if some l in [{"file": "g.yaml", "line": 4}, {"line": 3}, {"line": "x"}]`,
			"f.yaml:1:1 error main/deny () a|f.yaml:3:0 error main/deny () a|g.yaml:4:0 error main/deny () a|main: 0 passed, 0 excused",
		},
		"conftest's parsers": {
			`deny contains json.marshal([parse_config("yaml", "a: on"), parse_config_file("extra.yaml"), parse_combined_config_files(["extra.yaml"])[0].path])`,
			`f.yaml:1:1 error main/deny () [{"a":true},{"limit":9007199254740993},"policy/extra.yaml"]|main: 0 passed, 0 excused`,
		},
		"data": {
			`deny contains "at the limit" if input.spec.replicas == data.limit`,
			"f.yaml:1:1 error main/deny () at the limit|main: 0 passed, 0 excused",
		},
	} {
		t.Run(name, func(t *testing.T) {
			verdict, err := mustLoad(t, test.rules, checker.PolicyOptions{Data: []string{"policy"}}).Check(t.Context(), request("f.yaml", fleet))
			if err != nil {
				t.Fatal(err)
			}

			if diff := cmp.Diff(strings.Split(test.want, "|"), lines(verdict)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func TestWhatConftestPassesInSilenceIsAnError(t *testing.T) {
	for name, test := range map[string]struct {
		rules   string
		options checker.PolicyOptions
		want    string
	}{
		"no rule":             {rules: `warning contains "a"`, want: "no deny, violation or warn rule"},
		"another namespace":   {`deny contains "a"`, checker.PolicyOptions{Namespaces: []string{"main", "mian"}}, `"mian" has no deny`},
		"a glob for nothing":  {`deny contains "a"`, checker.PolicyOptions{Namespaces: []string{"k8s.*"}}, `"k8s.*" has no deny`},
		"a boolean":           {rules: `deny if input.kind == "Pod"`, want: "policy/main.rego:2: deny is not a set of messages"},
		"a string":            {rules: `deny := "x"`, want: "not a set of messages"},
		"a computed string":   {rules: `deny := input.kind`, want: `is "Fleet", which is not a set of messages`},
		"an object":           {rules: `deny[msg] if msg := "a"`, want: "not a set of messages"},
		"an empty message":    {rules: `deny contains ""`, want: `holds "", which is neither`},
		"a number":            {rules: `deny contains 1`, want: "holds 1, which is neither"},
		"no msg":              {rules: `deny contains {"message": "a"}`, want: "which is neither"},
		"a builtin fails":     {rules: `deny contains "a" if to_number(input.kind)`, want: "policy/main.rego:2: eval_builtin_error: to_number"},
		"an unknown builtin":  {rules: `deny contains "a" if nope(1)`, want: "undefined function nope"},
		"another parser":      {rules: `deny contains "a" if parse_config("hcl2", "")`, want: "only YAML and JSON"},
		"the older syntax":    {rules: `deny[msg] { msg := "a" }`, want: "use --rego-version v0"},
		"an unknown version":  {`deny contains "a"`, checker.PolicyOptions{RegoVersion: "v2"}, `unknown Rego version "v2"`},
		"missing data":        {`deny contains "a"`, checker.PolicyOptions{Data: []string{"nowhere"}}, "reading the data"},
		"the network offline": {`deny contains "a" if http.send(input.request)`, checker.PolicyOptions{Webhook: true}, "--allow-host"},
	} {
		t.Run(name, func(t *testing.T) {
			set, err := load(t, test.rules, test.options)
			if err == nil {
				// Outside admission, a builtin that fails gives a finding.
				review := request("f.yaml", fleet)
				review.Admission = &admissionv1.AdmissionRequest{}
				_, err = set.Check(t.Context(), review)
			}

			if err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error with %q", err, test.want)
			}
		})
	}
}

func TestCombinedPathsLeadIntoTheirDocuments(t *testing.T) {
	set := mustLoad(t, `deny contains {"msg": file.path, "path": [i, "contents", "kind"]} if some i, file in input
		warn contains data.conftest.file.name`, checker.PolicyOptions{})

	unit := deploy.Output{Documents: []document.Document{request("a.yaml", fleet).Document, request("b.yaml", "kind: x").Document}}.Unit()

	verdict, err := set.Finish(t.Context(), cluster.Default(), []checker.Subject{{Unit: &unit, Index: 1}, {Unit: &unit, Index: 0}})
	if err != nil {
		t.Fatal(err)
	}

	want := []string{
		"Combined:0:0 warning main/warn () Combined", "a.yaml:2:7 error main/deny (kind) a.yaml",
		"b.yaml:1:7 error main/deny (kind) b.yaml", "main: 0 passed, 0 excused",
	}
	if diff := cmp.Diff(want, lines(verdict)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestEachWorkerSeesItsOwnFile(t *testing.T) {
	set := mustLoad(t, `deny contains concat("/", [data.conftest.file.dir, data.conftest.file.name])`, checker.PolicyOptions{})

	var workers sync.WaitGroup

	for i := range 50 {
		workers.Go(func() {
			name := fmt.Sprintf("dir%d/f%d.yaml", i, i)
			want, _ := filepath.Abs(name)

			verdict, err := set.Check(t.Context(), request(name, fleet))
			if err != nil || verdict.Findings[0].Message != want {
				t.Errorf("got %v, %v; want %s", verdict.Findings, err, want)
			}
		})
	}

	workers.Wait()
}

func TestEvaluationEndsWithItsContext(t *testing.T) {
	set := mustLoad(t, `deny contains "a" if { n := numbers.range(1, 5000); some a in n; some b in n; some c in n; a + b + c < 0 }`, checker.PolicyOptions{})

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()

	if _, err := set.Check(ctx, request("f.yaml", fleet)); err == nil {
		t.Error("a cancelled evaluation passed")
	}
}

func TestAMountedConfigMapIsReadOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "..2026_01_01/main.rego", "package main\ndefault limit := 1\ndeny contains \"a\" if limit > 1")

	for link, target := range map[string]string{"..data": "..2026_01_01", "main.rego": "..data/main.rego"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}

	set, err := conftest.Load(t.Context(), checker.PolicyOptions{Policies: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}

	if verdict, err := set.Check(t.Context(), request("f.yaml", fleet)); err != nil || verdict.Tallies[0].Successes != 1 {
		t.Errorf("got %v, %v; want one success", verdict, err)
	}
}
