//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEvalPrintsWhatOPAPrints(t *testing.T) {
	t.Parallel()

	dir := unpackOwnPolicies(t)

	for _, args := range [][]string{
		{"1 + 2"},
		{`"<a>"; {2, 1}; null`},
		{"true; 1 < 2"},
		{"-i", "in/small.yaml", "input"},
		{"-i", "in/array.json", "input[i].spec.type"},
		{"-i", "in/small.yaml", "value := input.spec[key]; key != 1"},
		{"-i", "in/small.yaml", "input.missing"},
		{"-i", "in/small.yaml", "--fail", "input.missing"},
		{"-i", "in/small.yaml", "--fail", "input.kind"},
		{"-i", "in/small.yaml", "--fail-defined", "input.kind"},
		{"-i", "in/small.yaml", "--fail-defined", "input.missing"},
		{"-i", "in/small.yaml", "-d", "policy", "-d", "data", "--ignore", "*_test.rego", "data.main.warn_replicas_low"},
		{"-i", "in/small.yaml", "-d", "policy/teams", "--package", "teams.labels", "warn"},
		{"-i", "in/small.yaml", "-b", "policy/teams", "-d", "data", "--import", "data.teams.labels", "labels.warn[_]"},
		{"-b", "data", "data.limits"},
		{"-d", "v0", "--v0-compatible", `data.main.deny with input.spec.type as "NodePort"`},
		{"-I", "input.from"},
		{"--stdin"},
		{`to_number("x")`},
		{"unsafe"},
		{"1 +"},
		{"-d", "nowhere", "1"},
	} {
		t.Run(strings.Join(args, " "), func(t *testing.T) {
			for _, format := range []string{"json", "values", "bindings", "pretty", "raw"} {
				var outcomes [2]outcome

				for i, program := range []string{tool(t, "opa"), fleetvet(t)} {
					command := commandIn(t, dir, program, append([]string{"eval", "-f", format}, args...)...)
					command.Stdin = strings.NewReader(`{"from": 9007199254740993}`)
					outcomes[i] = run(t, command)
				}

				stock, ours := outcomes[0], outcomes[1]
				if stock.code != ours.code {
					t.Errorf("%s: opa exits %d and fleetvet %d\n%s%s", format, stock.code, ours.code, stock.stderr, ours.stderr)
				}

				// The wording of errors differs between versions of OPA.
				if diff := cmp.Diff(stock.stdout, ours.stdout); diff != "" && stock.code != 2 {
					t.Errorf("%s: -opa +fleetvet:\n%s", format, diff)
				}

				if strings.Contains(stock.stdout, `"errors"`) != strings.Contains(ours.stdout, `"errors"`) || (stock.stderr == "") != (ours.stderr == "") {
					t.Errorf("%s: errors go elsewhere: opa %+v, fleetvet %+v", format, stock, ours)
				}
			}
		})
	}
}
