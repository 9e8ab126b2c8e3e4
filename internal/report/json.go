package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strconv"

	"github.com/open-policy-agent/conftest/output"
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/policy"
)

// writeJSON writes conftest's shape, with fleetvet's details under metadata.
func writeJSON(out *bufio.Writer, result *check.Result, _ Options) error {
	var failure error

	err := writeArray(out, "", func(yield func(output.CheckResult) bool) {
		for group := range groups(result) {
			entry := group.conftest(func(finding policy.Finding) output.Result {
				detailed, err := detailedResult(finding)
				failure = cmp.Or(failure, err)

				return detailed
			})
			if !yield(entry) {
				return
			}
		}
	})

	fmt.Fprintln(out)

	return cmp.Or(err, failure)
}

func detailedResult(finding policy.Finding) (output.Result, error) {
	result := output.Result{
		Message:  finding.Message,
		Metadata: map[string]any{"rule": finding.Rule, "field": finding.Path.String()},
	}

	for key, text := range map[string]string{"fix": finding.Fix, "object": finding.Object} {
		if text != "" {
			result.Metadata[key] = text
		}
	}

	if finding.Position.Line > 0 {
		result.Location = &output.Location{File: finding.File, Line: json.Number(strconv.Itoa(finding.Position.Line))}
		result.Metadata["column"] = max(finding.Position.Column, 1)
	} else if finding.Query != "" && finding.File != finding.Input {
		result.Location = &output.Location{File: finding.File}
	}

	// A policy's own keys win over ours.
	if finding.Metadata != nil {
		value, err := ast.JSON(finding.Metadata)
		if err != nil {
			return result, fmt.Errorf("a result of %s: %w", finding.Query, err)
		}

		own, _ := value.(map[string]any)
		maps.Copy(result.Metadata, own)
	}

	if finding.Query != "" {
		result.Metadata["query"] = finding.Query
	}

	return result, nil
}
