package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/verify"
)

const project = `
-- rego/main_test.rego --
package main
test_passes if true
test_fails if false
todo_test_later if false
test_builtin if to_number("10Gi")
-- gator/template.yaml --
apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata: {name: keys}
spec:
  crd: {spec: {names: {kind: Keys}}}
  targets:
  - target: admission.k8s.gatekeeper.sh
    rego: |
      package keys
      violation[{"msg": sprintf("has %s", [key])}] { input.review.object.data[key] }
-- gator/constraint.yaml --
{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Keys, metadata: {name: all}}
-- gator/two.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: two}, data: {a: x, b: x}}
-- gator/deleted.yaml --
apiVersion: admission.k8s.io/v1
kind: AdmissionReview
request:
  operation: DELETE
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: one}, data: {a: x}}
-- gator/suite.yaml --
apiVersion: test.gatekeeper.sh/v1alpha1
kind: Suite
tests:
- name: keys
  template: template.yaml
  constraint: constraint.yaml
  cases:
  - {name: any, object: two.yaml, assertions: [{}]}
  - {name: counted, object: two.yaml, assertions: [{violations: 2}, {violations: 1, message: a$}, {violations: no, message: c$}]}
  - {name: miscounted, object: two.yaml, assertions: [{violations: yes}, {violations: 1}]}
  - {name: none, object: two.yaml, assertions: [{violations: "no"}]}
  - {name: negative, object: two.yaml, assertions: [{violations: -1}]}
  - {name: unasserted, object: two.yaml}
  - {name: deleted, object: deleted.yaml, assertions: [{violations: 1}]}
  - {name: later, skip: true}
- {name: valid, template: template.yaml, constraint: constraint.yaml, invalid: true}
`

func TestOutcomes(t *testing.T) {
	t.Chdir(t.TempDir())

	if err := txtar.Write(txtar.Parse([]byte(project)), "."); err != nil {
		t.Fatal(err)
	}

	rego, suites := checker.PolicyOptions{Policies: []string{"rego"}}, []string{"gator"}
	words := map[verify.Status]string{verify.Passed: "passed", verify.Failed: "failed", verify.Skipped: "skipped"}

	for name, c := range map[string]struct {
		options verify.Options
		want    []string
	}{
		"Rego": {verify.Options{Policies: rego}, []string{
			"2 test_passes passed", "3 test_fails failed the rule is false or undefined", "4 todo_test_later skipped it is marked todo",
			"5 test_builtin failed the rule is false or undefined",
		}},
		"a suite": {verify.Options{Suites: suites}, []string{
			"8 any passed", "9 counted passed",
			`10 miscounted failed violations: got 2, want 1; the messages are ["has a" "has b"]`,
			`11 none failed violations: got 2, want 0; the messages are ["has a" "has b"]`,
			"12 negative failed violations is -1; want yes, no or a count", "13 unasserted failed the case has no assertion",
			"14 deleted passed", "15 later skipped it is marked skip",
			"16  failed the Constraint is valid, and the test expects its schema to refuse it",
		}},
		"a test and a case": {verify.Options{Policies: rego, Suites: suites, Run: "keys//^counted"}, []string{"9 counted passed"}},
		"either name":       {verify.Options{Policies: rego, Suites: suites, Run: "passes|any"}, []string{"2 test_passes passed", "8 any passed"}},
	} {
		outcomes, err := verify.Run(t.Context(), c.options)

		got := make([]string, len(outcomes))
		for i, one := range outcomes {
			got[i] = strings.TrimSpace(fmt.Sprintf("%d %s %s %s", one.At.Line, one.Name, words[one.Status], one.Why))
		}

		if diff := cmp.Diff(c.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}

	// A run that tests nothing must not pass.
	for want, options := range map[string]verify.Options{
		"found no test":          {Policies: rego, Run: "no such test"},
		"every test was skipped": {Suites: suites, Run: "later"},
		"found no Suite in rego": {Suites: []string{"gator", "rego"}},
	} {
		if _, err := verify.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
