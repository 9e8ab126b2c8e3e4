package check_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/report"
)

// spreadInput writes small files, and a stream and a List that are long enough to be split between workers.
func spreadInput(t *testing.T, rules string, combine bool) check.Options {
	t.Helper()

	object := func(i int) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c%d", "labels": {"a": "%d+"}}, "data": {"a": %q}}`,
			i%150, i, strings.Repeat("x", 1000))
	}

	var objects []string

	files := map[string]string{"policy/main.rego": "package main\n" + rules, "in/broken.yaml": "a: [", "in/other.yaml": "a: 1"}

	for i := range 100 {
		objects = append(objects, object(i))
		files[fmt.Sprintf("in/%d/f.yaml", i%20)] = object(100 + i)
	}

	files["in/stream.yaml"] = "---\n" + strings.Join(objects, "\n---\n")
	files["in/one-line.json"] = strings.Join(objects, " ")
	files["in/list.json"] = `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(objects, ",") + "]}"

	dir := t.TempDir()
	for name, text := range files {
		if err := corpus.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}

	policies, err := load.Policies(t.Context(), checker.PolicyOptions{Policies: []string{filepath.Join(dir, "policy")}, Combine: combine})
	if err != nil {
		t.Fatal(err)
	}

	return check.Options{Input: deploy.Input{Paths: []string{filepath.Join(dir, "in")}}, Config: &config.Config{}, Policies: policies}
}

// everyFormat returns all that the run could print.
func everyFormat(t *testing.T, options check.Options) string {
	t.Helper()

	result, err := check.Run(t.Context(), options)
	if err != nil {
		return err.Error()
	}

	var out strings.Builder

	for _, name := range report.Formats() {
		format, _ := report.FormatNamed(name)
		if err := format.Write(&out, result, report.Options{}); err != nil {
			t.Fatal(err)
		}
	}

	return out.String()
}

func TestOutputDoesNotDependOnTheWorkers(t *testing.T) {
	for name, test := range map[string]struct {
		rules   string
		combine bool
		want    string
	}{
		"each document": {
			rules: `deny_a contains input.metadata.name
				warn_b contains {"msg": "same", "_loc": {"line": 1}, "label": input.metadata.labels.a}
				exception contains [["a", "b"][count(input.metadata.name) % 2]] if endswith(input.metadata.name, "1")`,
			want: "in 320 objects and 1 other document from 25 files",
		},
		"combined": {rules: `deny contains crypto.sha256(json.marshal(input))`, combine: true, want: "FAIL - Combined - main"},
		"an error": {rules: `deny contains "a" if to_number(input.kind)`, want: "f.yaml:1:2: error: "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			options := spreadInput(t, test.rules, test.combine)
			options.Workers = 1

			alone := everyFormat(t, options)
			if !strings.Contains(alone, test.want) {
				t.Fatalf("the output lacks %q: %.300s", test.want, alone)
			}

			options.Workers = 9
			if diff := cmp.Diff(alone, everyFormat(t, options)); diff != "" {
				t.Errorf("-one worker +nine:\n%.2000s", diff)
			}
		})
	}
}

func TestACancelledRunGivesNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()

	options := spreadInput(t, `deny contains "a"`, false)
	options.Progress = func(int, int) { cancel() }

	if result, err := check.Run(ctx, options); result != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", result, err)
	}
}
