package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// codeQualityIssue is an entry of GitLab's Code Quality report.
type codeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var codeQualitySeverities = map[finding.Severity]string{finding.Error: "critical", finding.Warning: "minor"}

func writeGitLab(out *bufio.Writer, result *triage.Result, options Options) error {
	pathOf, prints := options.repositoryPaths(), fingerprints{}

	err := writeArray(out, "", result.Findings, func(found finding.Finding) codeQualityIssue {
		issue := codeQualityIssue{
			Description: strings.Join(append([]string{found.Message}, details(found)...), "; "),
			CheckName:   found.Rule, Severity: codeQualitySeverities[found.Severity], Fingerprint: prints.next(found, pathOf(found.At.File)),
		}
		issue.Location.Path, issue.Location.Lines.Begin = pathOf(found.At.File), max(found.At.Line, 1)

		return issue
	})
	fmt.Fprintln(out)

	return err
}
