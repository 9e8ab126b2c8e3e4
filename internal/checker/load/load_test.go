package load

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
)

var sources = map[string]string{
	"main.rego":  "package main\ndeny contains \"no\" if input.kind\n",
	"other.rego": "package other\nwarn contains \"no\" if input.kind\n",
	"lib.rego":   "package lib\nlimit := 3\n",
	"template.yaml": `{apiVersion: templates.gatekeeper.sh/v1, kind: ConstraintTemplate, metadata: {name: never},
 spec: {crd: {spec: {names: {kind: Never}}}, targets: [{target: admission.k8s.gatekeeper.sh, rego: "package never\nviolation[{\"msg\": \"no\"}] { true }"}]}}`,
	"constraint.yaml": "{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: Never, metadata: {name: all}}",
}

func TestPolicies(t *testing.T) {
	for _, test := range []struct{ name, files, settings, want string }{
		{"Rego comes before Constraints", "main.rego template.yaml constraint.yaml", "", "policies Constraints main/deny never/all"},
		{"a template's sources may lie beside it", "lib.rego template.yaml constraint.yaml", "", "Constraints never/all"},
		{"a rule that is not run may be configured", "main.rego other.rego", "rules: {other/warn: error}", "policies main/deny"},
		{"a misspelt rule may not", "main.rego", "rules: {main/denny: error}", "error: main/denny"},
		{"a template alone", "template.yaml", "", "error: no Constraint"},
		{"a library alone", "lib.rego", "", "error: no deny, violation or warn rule"},
		{"an empty folder", "", "", "error: found no .rego file"},
	} {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()

			for name := range strings.FieldsSeq(test.files) {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(sources[name]), 0o600); err != nil {
					t.Fatal(err)
				}
			}

			cfg, err := config.Parse("fleetvet.yaml", []byte("version: 1\n"+test.settings), dir)
			if err != nil {
				t.Fatal(err)
			}

			set, err := Policies(t.Context(), checker.PolicyOptions{Policies: []string{dir}, Config: cfg})
			if phrase, fails := strings.CutPrefix(test.want, "error: "); fails {
				if err == nil || !strings.Contains(err.Error(), phrase) {
					t.Errorf("want an error with %q, got %v", phrase, err)
				}

				return
			}

			if got := namesIn(set); err != nil || strings.Join(got, " ") != test.want || (set.Rego != nil) != strings.HasPrefix(test.want, "policies") {
				t.Errorf("got %q, with Rego %t and the error %v", got, set.Rego != nil, err)
			}
		})
	}
}

// namesIn lists the checkers, and then their rules.
func namesIn(set Set) (names []string) {
	for _, one := range set.Checkers {
		names = append(names, one.Name())
	}

	for _, rule := range set.Rules() {
		names = append(names, rule.ID)
	}

	return names
}
