package report

import (
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/open-policy-agent/conftest/output"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/engine"
)

// namespace stands where conftest names the Rego package of a result.
const namespace = "fleetvet"

// JSON writes conftest's shape: one entry for each file, with fleetvet's details under metadata.
func JSON(out io.Writer, result *check.Result) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "\t")

	return encoder.Encode(byFile(result))
}

func byFile(result *check.Result) output.CheckResults {
	findings := map[string][]engine.Finding{}
	for _, file := range result.Files {
		findings[file] = nil
	}

	for _, finding := range result.Findings {
		findings[finding.File] = append(findings[finding.File], finding)
	}

	files := make(output.CheckResults, 0, len(findings))

	for _, name := range slices.Sorted(maps.Keys(findings)) {
		file := output.CheckResult{FileName: name, Namespace: namespace}
		if len(findings[name]) == 0 {
			file.Successes = 1
		}

		for _, finding := range findings[name] {
			if finding.Severity == catalog.Error {
				file.Failures = append(file.Failures, conftestResult(finding))
			} else {
				file.Warnings = append(file.Warnings, conftestResult(finding))
			}
		}

		files = append(files, file)
	}

	return files
}

func conftestResult(finding engine.Finding) output.Result {
	result := output.Result{
		Message:  finding.Message,
		Metadata: map[string]any{"rule": finding.Rule, "field": finding.Path.String(), "fix": finding.Fix},
	}

	if finding.Object != "" {
		result.Metadata["object"] = finding.Object
	}

	if finding.Position.Line > 0 {
		result.Location = &output.Location{File: finding.File, Line: json.Number(strconv.Itoa(finding.Position.Line))}
		result.Metadata["column"] = max(finding.Position.Column, 1)
	}

	return result
}
