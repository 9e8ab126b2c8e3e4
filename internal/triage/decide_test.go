package triage_test

import (
	"testing"
	"time"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

const waivers = `waivers:
- {rule: metadata/names, reason: why}
- {rule: metadata/annotations, reason: why, paths: [old/**]}
- {rule: pod/env, reason: why, until: 2026-12-31}
- {rule: unchecked/remote-chart, reason: why, name: cache}`

func policy(t *testing.T, isAdmission bool) triage.Policy {
	t.Helper()

	cfg, err := config.Parse(config.FileName, []byte(waivers))
	if err != nil {
		t.Fatal(err)
	}

	return triage.Policy{Config: cfg, Now: time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC), IsAdmission: isAdmission}
}

func TestDecide(t *testing.T) {
	commented := finding.Location{File: "a.yaml", Ignores: []string{"metadata/labels"}}

	for name, test := range map[string]struct {
		found             finding.Finding
		inFile, inCluster finding.Disposition
	}{
		"plain":                  {found: finding.Finding{Rule: "metadata/labels"}},
		"a comment":              {found: finding.Finding{Rule: "metadata/labels", At: commented}, inFile: finding.Commented},
		"a comment on the way":   {found: finding.Finding{Rule: "metadata/labels", Via: []finding.Location{commented}}, inFile: finding.Commented},
		"another rule's comment": {found: finding.Finding{Rule: "pod/mounts", At: commented}},
		"a waiver":               {found: finding.Finding{Rule: "metadata/names"}, inFile: finding.Waived, inCluster: finding.Waived},
		"a waiver with paths":    {found: finding.Finding{Rule: "metadata/annotations", At: finding.Location{File: "old/a.yaml"}}, inFile: finding.Waived},
		"an expired waiver":      {found: finding.Finding{Rule: "pod/env"}},
		"a gap":                  {found: finding.Finding{Rule: "metadata/names", Gap: &finding.Unchecked{}}, inFile: finding.Uncertain, inCluster: finding.Uncertain},
		"an old one":             {found: finding.Finding{Rule: "pod/mounts", IsOld: true}, inFile: finding.Existing, inCluster: finding.Existing},
	} {
		if got := policy(t, false).Decide(test.found).Disposition; got != test.inFile {
			t.Errorf("%s in a file is %q, want %q", name, got, test.inFile)
		}

		if got := policy(t, true).Decide(test.found).Disposition; got != test.inCluster {
			t.Errorf("%s in a request is %q, want %q", name, got, test.inCluster)
		}
	}
}

func TestWhichGapsFailARun(t *testing.T) {
	for name, test := range map[string]struct {
		left finding.Unchecked
		want int
	}{
		"a new one":        {finding.Unchecked{Reason: finding.RemoteChart}, 1},
		"a waived one":     {finding.Unchecked{Reason: finding.RemoteChart, Object: finding.Ref{Name: "cache"}}, 0},
		"another reason's": {finding.Unchecked{Reason: finding.NoSchema, Object: finding.Ref{Name: "cache"}}, 1},
		"an old one":       {finding.Unchecked{Reason: finding.NoSchema, IsOld: true}, 0},
		"a harmless one":   {finding.Unchecked{Reason: finding.NotKubernetes}, 0},
	} {
		test.left.Object.Kind = "HelmRelease"
		result := triage.Result{Unchecked: []finding.Unchecked{test.left}}
		policy(t, false).Settle(&result)

		if got := result.ExitCode(triage.Strictness{FailOnUnchecked: true}); got != test.want || len(result.Unchecked) != 1 {
			t.Errorf("%s gives exit code %d and %d entries", name, got, len(result.Unchecked))
		}
	}
}
