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
	"github.com/open-policy-agent/conftest/output"
	"golang.org/x/tools/txtar"
)

// unpackOwnPolicies writes the files of testdata/own_policies.txtar to a new folder.
func unpackOwnPolicies(t *testing.T) string {
	t.Helper()

	archive, err := txtar.ParseFile(filepath.Join("testdata", "own_policies.txtar"))
	if err != nil {
		t.Fatal(err)
	}

	dir := t.TempDir()

	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}

	if err != nil {
		t.Fatal(err)
	}

	return dir
}

func commandIn(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	t.Helper()

	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir = dir

	return command
}

// underBoth runs the same arguments under conftest test and under fleetvet check.
func underBoth(t *testing.T, dir, args string) (stock, ours outcome) {
	t.Helper()

	return run(t, commandIn(t, dir, tool(t, "conftest"), strings.Fields("test --no-color "+args)...)),
		run(t, commandIn(t, dir, fleetvet(t), strings.Fields("check --no-builtin-rules "+args)...))
}

// statements lists what a JSON report says, without the order and the details that only fleetvet adds.
func statements(t *testing.T, report outcome) []string {
	t.Helper()

	var results output.CheckResults
	if err := json.Unmarshal([]byte(report.stdout), &results); err != nil {
		t.Fatalf("%v in %+v", err, report)
	}

	var lines []string

	for _, result := range results {
		scope := result.FileName + " " + result.Namespace
		if result.Successes > 0 {
			lines = append(lines, fmt.Sprintln(scope, "successes", result.Successes))
		}

		for kind, entries := range map[string][]output.Result{"failure": result.Failures, "warning": result.Warnings, "exception": result.Exceptions} {
			for _, entry := range entries {
				// In these policies, the results with an id are those with a _loc.
				if entry.Metadata["id"] == nil {
					entry.Location = nil
				}

				lines = append(lines, fmt.Sprintln(scope, kind, entry.Message, entry.Metadata["query"], entry.Metadata["id"], entry.Location))
			}
		}
	}

	slices.Sort(lines)

	return lines
}

func TestOwnPoliciesAgreeWithConftest(t *testing.T) {
	t.Parallel()

	dir := unpackOwnPolicies(t)

	for args, code := range map[string]int{
		"-d data in":                                1,
		"-d data in/good.yaml":                      0,
		"-d data in/small.yaml":                     0,
		"-d data --fail-on-warn in/good.yaml":       0,
		"-d data --fail-on-warn in/small.yaml":      1,
		"-d data --fail-on-warn in":                 2,
		"-d data --fail-on-warn --no-fail in":       0,
		"-n teams.labels in":                        0,
		"-n teams.labels,main -d data in":           1,
		"--all-namespaces -d data in":               1,
		"-p combined --combine in":                  1,
		"-p combined --combine in/good.yaml":        0,
		"-p v0 --rego-version v0 in/array.json":     1,
		"-p policy/teams -p combined in/array.json": 0,
	} {
		t.Run(args, func(t *testing.T) {
			stock, ours := underBoth(t, dir, "-o json "+args)
			if stock.code != code || ours.code != code {
				t.Errorf("conftest exits %d and fleetvet %d, want %d\n%s%s", stock.code, ours.code, code, stock.stderr, ours.stderr)
			}

			want := statements(t, stock)
			if diff := cmp.Diff(want, statements(t, ours)); diff != "" || len(want) == 0 {
				t.Errorf("of %d statements, -conftest +fleetvet:\n%s", len(want), diff)
			}
		})
	}
}

func TestFormatsAreConftests(t *testing.T) {
	t.Parallel()

	dir := unpackOwnPolicies(t)

	for _, format := range []string{"stdout", "tap", "table", "azuredevops"} {
		stock, ours := underBoth(t, dir, "-d data -o "+format+" in/small.yaml")
		if diff := cmp.Diff(stock.stdout, ours.stdout); diff != "" || !strings.Contains(ours.stdout, "fewer than 3") {
			t.Errorf("%s: -conftest +fleetvet:\n%s", format, diff)
		}
	}
}

func TestUnparsableInputFailsUnderBoth(t *testing.T) {
	t.Parallel()

	dir := unpackOwnPolicies(t)

	for _, args := range []string{"broken.yaml", "--no-fail broken.yaml"} {
		if stock, ours := underBoth(t, dir, args); stock.code != 1 || ours.code != 1 {
			t.Errorf("%s: conftest exits %d and fleetvet %d, want 1", args, stock.code, ours.code)
		}
	}
}

func TestWhatConftestPassesInSilenceFails(t *testing.T) {
	t.Parallel()

	const denyBad = `deny contains "bad" if input.bad`

	for name, test := range map[string]struct {
		rules, input, flags string
		code                int
	}{
		"a namespace that does not exist": {denyBad, "bad: true", "-n mian", 3},
		"a boolean rule":                  {`deny if input.bad`, "bad: true", "", 3},
		"a string rule":                   {`deny := "bad"`, "bad: true", "", 3},
		"an empty message":                {`deny contains ""`, "bad: true", "", 3},
		"a number":                        {`deny contains 1`, "bad: true", "", 3},
		"a builtin that fails":            {`deny contains "big" if to_number(input.size) > 1`, "size: 10Gi", "", 1},
		"an unknown format":               {denyBad, "bad: false", "-o jsno", 3},
		"an item of a List":               {denyBad, "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Pod, bad: true}]}", "", 1},
		"a comment after the separator":   {denyBad, "bad: false\n--- # next\nbad: true\n", "", 1},
		"a space after the separator":     {denyBad, "bad: false\n--- \nbad: true\n", "", 1},
		"mixed line ends":                 {denyBad, "bad: false\r\n---\nbad: true\n", "", 1},
		"a rounded integer":               {`deny contains "big" if input.size > 9007199254740992`, "size: 9007199254740993", "", 1},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for name, text := range map[string]string{"main.rego": "package main\n" + test.rules, "f.yaml": test.input} {
				if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}

			if stock, ours := underBoth(t, dir, "-p main.rego f.yaml "+test.flags); stock.code != 0 || ours.code != test.code {
				t.Errorf("conftest exits %d and fleetvet %d, want 0 and %d\n%s%s", stock.code, ours.code, test.code, stock.stderr, ours.stderr)
			}
		})
	}
}
