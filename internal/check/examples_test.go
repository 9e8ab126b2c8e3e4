package check_test

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/revision"
	"github.com/fleetvet/fleetvet/internal/triage"
	"github.com/fleetvet/fleetvet/policies"
)

func TestEachExampleDoesWhatItSays(t *testing.T) {
	rules, err := catalog.Load()
	if err != nil {
		t.Fatal(err)
	}

	for _, rule := range rules.Rules {
		t.Run(rule.ID, func(t *testing.T) {
			t.Parallel()

			if _, err := fs.Stat(policies.Files, strings.TrimSuffix(rule.File, ".rego")+"_test.rego"); err != nil {
				t.Errorf("the rule has no test: %v", err)
			}

			example, err := rule.Example(policies.Files)
			if err != nil {
				t.Fatal(err)
			}

			bad := checkFiles(t, example, example.Bad)
			if len(bad.Findings) == 0 {
				t.Error("the bad example has no finding")
			}

			for _, found := range bad.Findings {
				if found.Rule != rule.ID {
					t.Errorf("the bad example also breaks %s: %s", found.Rule, found.Message)
				}
			}

			for _, found := range checkFiles(t, example, example.Good).Findings {
				t.Errorf("the good example breaks %s: %s", found.Rule, found.Message)
			}
		})
	}
}

func checkFiles(t *testing.T, example catalog.Example, files []txtar.File) *triage.Result {
	t.Helper()

	dir := writeExample(t, files)

	cfg, err := config.Parse(filepath.Join(dir, config.FileName), example.Config)
	if err != nil {
		t.Fatal(err)
	}

	options := check.Options{Input: deploy.Input{Paths: []string{dir}}, Config: cfg}
	if example.Base != nil {
		options.Base = openBase(t, writeExample(t, example.Base), options.Input)
	}

	result, err := check.Run(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}

	return result
}

func writeExample(t *testing.T, files []txtar.File) string {
	t.Helper()

	dir := t.TempDir()
	for _, file := range files {
		if err := corpus.Write(filepath.Join(dir, file.Name), file.Data); err != nil {
			t.Fatal(err)
		}
	}

	return dir
}

func openBase(t *testing.T, dir string, input deploy.Input) *check.Base {
	t.Helper()

	earlier, err := revision.Open(t.Context(), dir, input)
	if err != nil {
		t.Fatal(err)
	}

	return &check.Base{Copy: earlier}
}
