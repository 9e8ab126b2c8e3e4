package check_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// recordedDir holds, for each group, the exact findings and unchecked items of its cases. UPDATE=1 rewrites it.
const recordedDir = "../../testdata/recorded"

func TestCorpus(t *testing.T) {
	cases, err := corpus.Unpack(t.TempDir())
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}

	missed, err := os.ReadFile("../../testdata/missed.txt")
	if err != nil {
		t.Fatal(err)
	}

	groups := map[string][]corpus.Case{}
	for _, c := range cases {
		groups[c.Group()] = append(groups[c.Group()], c)
	}

	for group, members := range groups {
		t.Run(group, func(t *testing.T) {
			t.Parallel()

			var got strings.Builder

			for _, c := range members {
				result, err := check.Run(t.Context(), optionsFor(t, c))
				if err != nil {
					t.Fatalf("%s: %v", c.Name, err)
				}

				switch err, isListed := verify(c, result), strings.Contains(string(missed), "\n"+c.Name+" "); {
				case err != nil && !isListed:
					t.Errorf("%s: %v", c.Name, err)
				case err == nil && isListed:
					t.Errorf("%s agrees with its label; take it out of missed.txt", c.Name)
				}

				got.WriteString("== " + c.Name + "\n" + strings.NewReplacer(c.Dir+string(filepath.Separator), "", c.Dir, ".").Replace(record(result)))
			}

			compareWithRecord(t, group, got.String())
		})
	}
}

func verify(c corpus.Case, result *triage.Result) error {
	if c.Unchecked && len(result.Unchecked) == 0 {
		return errors.New("nothing is counted as unchecked")
	}

	var reported []corpus.Reported

	for _, found := range result.Findings {
		reported = append(reported, corpus.Reported{
			IsError: found.Severity == finding.Error, Field: found.Path.String(), Message: found.Message,
			Places: append([]finding.Location{found.At}, found.Via...),
		})
	}

	return c.Verify(reported)
}

// record has a line for each finding, each kind of finding that is only counted, and each unchecked item.
func record(result *triage.Result) string {
	var text strings.Builder

	for _, found := range result.Findings {
		fmt.Fprintf(&text, "%s:%d: %s %s at %s: %s", found.At.File, found.At.Line, found.Severity, found.Rule, found.Path, found.Message)

		for _, via := range found.Via {
			fmt.Fprintf(&text, " via %s:%d", via.File, via.Line)
		}

		text.WriteString("\n")
	}

	for _, why := range slices.Sorted(maps.Keys(result.Suppressed)) {
		fmt.Fprintf(&text, "%d %s\n", result.Suppressed[why], why)
	}

	for _, left := range result.Unchecked {
		fmt.Fprintf(&text, "%s:%d: unchecked/%s\n", left.At.File, left.At.Line, left.Reason.ID)
	}

	return text.String()
}

func compareWithRecord(t *testing.T, group, got string) {
	t.Helper()

	name := filepath.Join(recordedDir, group+".txt")
	if os.Getenv("UPDATE") != "" {
		if err := corpus.Write(name, []byte(got)); err != nil {
			t.Fatal(err)
		}
	}

	want, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}

	if difference := diff.Diff(name, want, "now", []byte(got)); difference != nil {
		t.Errorf("the output has changed; if that is meant, run make docs\n%s", difference)
	}
}

// versionIn returns the value of a flag, or zero if it is not given.
func versionIn(t *testing.T, args []string, flag string, releases cluster.Releases) cluster.Version {
	t.Helper()

	i := slices.Index(args, flag)
	if i < 0 {
		return cluster.Version{}
	}

	version, err := releases.Parse(args[i+1])
	if err != nil {
		t.Fatal(err)
	}

	return version
}

func optionsFor(t *testing.T, c corpus.Case) check.Options {
	t.Helper()

	cfg := &config.Config{}
	if name := filepath.Join(c.Path, config.FileName); files.IsRegular(files.Tree{}, name) {
		loaded, err := config.Load(name)
		if err != nil {
			t.Fatal(err)
		}

		cfg = loaded
	}

	cfg.Override(cluster.Profile{
		Kubernetes: versionIn(t, c.Args, "--kubernetes-version", cluster.KubernetesReleases),
		Agones:     versionIn(t, c.Args, "--agones-version", cluster.AgonesReleases),
	})

	options := check.Options{Input: deploy.Input{Tree: files.Tree{Dir: c.Dir}, Paths: []string{c.Path}}, Config: cfg}
	if i := slices.Index(c.Args, "--base"); i >= 0 {
		options.Base = openBase(t, filepath.Join(filepath.Dir(c.Path), c.Args[i+1]), options.Input)
	}

	if i := slices.Index(c.Args, "-p"); i >= 0 {
		policies, err := load.Policies(t.Context(), checker.PolicyOptions{Policies: []string{filepath.Join(c.Dir, c.Args[i+1])}, Config: cfg})
		if err != nil {
			t.Fatal(err)
		}

		options.Policies = policies
	}

	return options
}
