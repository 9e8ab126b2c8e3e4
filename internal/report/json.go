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

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// writeJSON writes conftest's shape, with fleetvet's details under metadata.
func writeJSON(out *bufio.Writer, result *triage.Result, _ Options) error {
	var failure error

	err := writeArray(out, "", groups(result, result.Unchecked...), func(group group) output.CheckResult {
		entry := group.conftest(func(found finding.Finding) output.Result {
			detailed, err := detailedResult(found)
			failure = cmp.Or(failure, err)

			return detailed
		})

		for _, left := range group.unchecked {
			entry.Skipped = append(entry.Skipped, skippedResult(left))
		}

		return entry
	})

	fmt.Fprintln(out)

	return cmp.Or(err, failure)
}

func detailedResult(found finding.Finding) (output.Result, error) {
	result := output.Result{
		Message:  found.Message,
		Metadata: map[string]any{"rule": found.Rule, "field": found.Path.String()},
	}

	for key, text := range map[string]string{"fix": found.Fix, "object": found.Object.String(), "action": found.Action} {
		if text != "" {
			result.Metadata[key] = text
		}
	}

	if found.At.Line > 0 {
		result.Location = &output.Location{File: found.At.File, Line: json.Number(strconv.Itoa(found.At.Line))}
		result.Metadata["column"] = max(found.At.Column, 1)
	} else if found.Policy != nil && found.At.File != found.Policy.Input {
		result.Location = &output.Location{File: found.At.File}
	}

	if len(found.Via) > 0 {
		result.Metadata["via"] = viaSteps(found.Via)
	}

	if len(found.Scopes) > 0 {
		result.Metadata["builds"] = found.Scopes
	}

	// A policy's own keys win over ours.
	if found.Policy != nil && found.Policy.Metadata != nil {
		value, err := ast.JSON(found.Policy.Metadata)
		if err != nil {
			return result, fmt.Errorf("a result of %s: %w", found.Policy.Query, err)
		}

		own, _ := value.(map[string]any)
		maps.Copy(result.Metadata, own)
	}

	if found.Policy != nil {
		result.Metadata["query"] = found.Policy.Query
	}

	return result, nil
}

type viaStep struct {
	File string `json:"file"`
	Line int    `json:"line,omitempty"`
	Note string `json:"note,omitempty"`
}

func viaSteps(via []finding.Location) []viaStep {
	steps := make([]viaStep, len(via))
	for i, at := range via {
		steps[i] = viaStep{File: at.File, Line: at.Line, Note: at.Note}
	}

	return steps
}

func skippedResult(left finding.Unchecked) output.Result {
	result := output.Result{Message: uncheckedMessage(left), Metadata: map[string]any{"reason": left.Reason.ID}}

	if left.Reason.Harmless {
		result.Metadata["harmless"] = true
	}

	if left.Disposition != finding.Reported {
		result.Metadata["accepted"] = string(left.Disposition)
	}

	if left.At.Line > 0 {
		result.Location = &output.Location{File: left.At.File, Line: json.Number(strconv.Itoa(left.At.Line))}
	}

	return result
}
