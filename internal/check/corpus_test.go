package check_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/source"
)

func TestCorpus(t *testing.T) {
	cases, err := corpus.Unpack(t.TempDir())
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}

	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()

			result, err := check.Run(t.Context(), optionsFor(t, c))
			if err != nil {
				t.Fatal(err)
			}

			if c.Unchecked && len(result.Unchecked) == 0 {
				t.Error("nothing is counted as unchecked")
			}

			var reported []corpus.Reported
			for _, found := range result.Findings {
				reported = append(reported, corpus.Reported{
					IsError: found.Severity == finding.Error, Field: found.Path.String(), Message: found.Message,
					Places: append([]finding.Location{found.At}, found.Via...),
				})
			}

			if err := c.Verify(reported); err != nil {
				t.Error(err)
			}
		})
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

	options := check.Options{Input: source.Input{Paths: []string{c.Path}}, Config: cfg}
	if i := slices.Index(c.Args, "--base"); i >= 0 {
		options.Base = openBase(t, filepath.Join(filepath.Dir(c.Path), c.Args[i+1]), options.Input)
	}

	return options
}
