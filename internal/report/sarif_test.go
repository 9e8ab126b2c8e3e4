package report_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/triage"
)

type sarifRun struct {
	Tool struct {
		Driver struct {
			Rules []struct {
				ID   string
				Help struct{ Text string }
			}
		}
	}
	Results []struct {
		RuleID    string
		RuleIndex int
		Message   struct{ Text string }
		Locations []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           map[string]int
			}
		}
		PartialFingerprints map[string]string
	}
}

func sarif(t *testing.T, result *triage.Result) sarifRun {
	t.Helper()

	var log struct {
		Version string
		Runs    []sarifRun
	}

	if err := json.Unmarshal([]byte(render(t, "sarif", result, report.Options{Workspace: "/repo"})), &log); err != nil {
		t.Fatal(err)
	}

	if log.Version != "2.1.0" || len(log.Runs) != 1 {
		t.Fatalf("got version %q with %d runs", log.Version, len(log.Runs))
	}

	return log.Runs[0]
}

// A missing list of results would say that the tool did not run, and old alerts would stay open.
func TestSARIFOfACleanRunHasAnEmptyListOfResults(t *testing.T) {
	run := sarif(t, &triage.Result{Files: []string{"f.yaml"}})
	if run.Results == nil || len(run.Results) > 0 || len(run.Tool.Driver.Rules) == 0 {
		t.Errorf("got results %v and %d rules", run.Results, len(run.Tool.Driver.Rules))
	}
}

func TestSARIFResultsLeadToTheirRules(t *testing.T) {
	for _, policiesOnly := range []bool{false, true} {
		result := withText(awkward)
		result.PoliciesOnly = policiesOnly

		run := sarif(t, result)
		if len(run.Results) != 2 {
			t.Fatalf("got %d results, want 2", len(run.Results))
		}

		for _, result := range run.Results {
			if rule := run.Tool.Driver.Rules[result.RuleIndex]; rule.ID != result.RuleID || rule.Help.Text == "" {
				t.Errorf("%q leads to %+v", result.RuleID, rule)
			}

			if !strings.Contains(result.Message.Text, `{{0}} [x\]\(1)`) {
				t.Errorf("a placeholder or a link is left in %q", result.Message.Text)
			}

			address, err := url.Parse(result.Locations[0].PhysicalLocation.ArtifactLocation.URI)
			if err != nil || strings.TrimPrefix(address.Path, "./") != awkward {
				t.Errorf("the file became %v, %v", address, err)
			}
		}
	}
}

func TestSARIFPlaces(t *testing.T) {
	for file, want := range map[string]string{
		"a b#1.yaml": "a%20b%231.yaml", "/repo/fleets/a.yaml": "fleets/a.yaml", "/repository/a.yaml": "file:///repository/a.yaml",
	} {
		found := labelFinding()
		found.At.File = file

		place := sarif(t, resultOf(found)).Results[0].Locations[0].PhysicalLocation
		if place.ArtifactLocation.URI != want {
			t.Errorf("%s became %s, want %s", file, place.ArtifactLocation.URI, want)
		}

		if diff := cmp.Diff(map[string]int{"startLine": 5, "startColumn": 12, "endColumn": 15}, place.Region); diff != "" {
			t.Errorf("-want +got:\n%s", diff)
		}
	}
}

func TestSARIFFingerprintsSurviveAMoveAndTellFindingsApart(t *testing.T) {
	moved, other := labelFinding(), labelFinding()
	moved.At.Line, moved.At.File, moved.Message = 50, "/repo/f.yaml", "reworded"
	other.Object.Name = "other"

	// The value is pinned: a change would reopen every alert that users have dismissed.
	const want = "a1cc205fa2c3b1b0ecf7c7d851845f44:1"

	for _, result := range []*triage.Result{resultOf(labelFinding()), resultOf(other, moved)} {
		results := sarif(t, result).Results
		if got := results[len(results)-1].PartialFingerprints["fleetvet/v1"]; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}

	seen := map[string]bool{}
	for _, result := range sarif(t, resultOf(labelFinding(), moved, other)).Results {
		seen[result.PartialFingerprints["fleetvet/v1"]] = true
	}

	if len(seen) != 3 {
		t.Errorf("three findings have the fingerprints %v", seen)
	}
}
