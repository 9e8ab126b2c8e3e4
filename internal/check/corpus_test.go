package check_test

import (
	"testing"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/corpus"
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

			result, err := check.Run(t.Context(), check.Options{Input: source.Input{Paths: []string{c.Path}}, Config: &config.Config{}})
			if err != nil {
				t.Fatal(err)
			}

			var reported []corpus.Reported
			for _, found := range result.Findings {
				reported = append(reported, corpus.Reported{
					IsError: found.Severity == finding.Error, Field: found.Path.String(), Message: found.Message,
				})
			}

			if err := c.Judge(reported); err != nil {
				t.Error(err)
			}
		})
	}
}
