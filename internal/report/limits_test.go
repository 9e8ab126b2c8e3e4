package report_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fleetvet/fleetvet/internal/corpus"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/report"
	"github.com/fleetvet/fleetvet/internal/triage"
)

func manyFindings(warnings, errs int) *triage.Result {
	warning := labelFinding()
	warning.Severity = finding.Warning

	return resultOf(slices.Concat(slices.Repeat([]finding.Finding{warning}, warnings), slices.Repeat([]finding.Finding{labelFinding()}, errs))...)
}

func TestGitHubGetsTenAnnotationsOfEachKindAndTheRestAsText(t *testing.T) {
	got := render(t, "github", manyFindings(11, 12), report.Options{})

	for text, want := range map[string]int{"::error ": 10, "::warning ": 10, "f.yaml:5:12: ": 3, "The log has 3 more findings": 1} {
		if count := strings.Count(got, text); count != want {
			t.Errorf("%q stands %d times, want %d", text, count, want)
		}
	}
}

func TestSARIFDropsWarningsFirstAtGitHubsLimit(t *testing.T) {
	got := render(t, "sarif", manyFindings(25_000, 2), report.Options{})

	if results := strings.Count(got, `"ruleId"`); results != 25_000 || !json.Valid([]byte(got)) {
		t.Errorf("%d results, or not JSON", results)
	}

	if _, results, _ := strings.Cut(got, `"results"`); strings.Count(results, `"level": "error"`) != 2 || !strings.Contains(results, "Left out: 2 more") {
		t.Error("an error was left out, or the report does not say what was")
	}
}

func TestCISystemsGetPathsFromTheRepositorysRoot(t *testing.T) {
	workspace := t.TempDir()
	if err := corpus.Write(filepath.Join(workspace, "repo", ".git"), nil); err != nil {
		t.Fatal(err)
	}

	if err := corpus.Write(filepath.Join(workspace, "repo", "fleets", "f.yaml"), nil); err != nil {
		t.Fatal(err)
	}

	for _, test := range []struct{ workDir, file, workspace, want string }{
		{"repo/fleets", "f.yaml", "", "fleets/f.yaml"},
		{".", "repo/fleets/f.yaml", "", "fleets/f.yaml"},
		{"repo/fleets", "../fleets/f.yaml", workspace, "repo/fleets/f.yaml"},
	} {
		t.Chdir(filepath.Join(workspace, test.workDir))

		found := labelFinding()
		found.At.File = test.file

		for format, want := range map[string]string{"github": "file=%s,", "sarif": `"uri": %q`, "gitlab": `"path": %q`} {
			if got := render(t, format, resultOf(found), report.Options{Workspace: test.workspace}); !strings.Contains(got, fmt.Sprintf(want, test.want)) {
				t.Errorf("%s lacks the path for %+v", format, test)
			}
		}
	}
}

func TestGitLabFingerprintsSurviveAMoveAndDiffer(t *testing.T) {
	prints := func(findings ...finding.Finding) (issues []struct{ Fingerprint string }) {
		if err := json.Unmarshal([]byte(render(t, "gitlab", resultOf(findings...), report.Options{})), &issues); err != nil {
			t.Fatal(err)
		}

		return issues
	}
	moved := labelFinding()
	moved.At.Line += 7

	if both := prints(moved, labelFinding()); both[0] != prints(labelFinding())[0] || both[0] == both[1] {
		t.Errorf("got %v", both)
	}
}

func TestATracedFindingNamesItsBuildsAndItsWay(t *testing.T) {
	found := labelFinding()
	found.Scopes = []string{"a", "b", "c", "d", "e"}
	found.Via = []finding.Location{{File: "base.yaml", Position: finding.Position{Line: 4}, Note: "written here"}}

	for format, want := range map[string]string{
		"text": "as a, b, c and 2 more build it\n  via base.yaml:4, written here\n", "json": `"note": "written here"`, "sarif": `"relatedLocations"`,
	} {
		if got := render(t, format, resultOf(found), report.Options{}); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q", format, want)
		}
	}
}
