package report

import (
	"iter"
	"strconv"
	"strings"

	"github.com/open-policy-agent/conftest/output"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/policy"
)

// builtinNamespace stands where conftest names the Rego package of a result.
const builtinNamespace = "fleetvet"

// group is conftest's unit of report: what one namespace says about one file.
type group struct {
	policy.Tally

	findings []policy.Finding
}

// groups yields those of the built-in rules, and then those of the user's policies.
func groups(result *check.Result) iter.Seq[group] {
	return func(yield func(group) bool) {
		for next := range builtinGroups(result) {
			if !yield(next) {
				return
			}
		}

		indexes := map[policy.Scope][]int{}
		for i, finding := range result.PolicyFindings {
			indexes[finding.Scope] = append(indexes[finding.Scope], i)
		}

		for _, tally := range result.Tallies {
			next := group{Tally: tally}
			for _, i := range indexes[tally.Scope] {
				next.findings = append(next.findings, result.PolicyFindings[i])
			}

			if !yield(next) {
				return
			}
		}
	}
}

// builtinGroups counts a file without findings as one success.
func builtinGroups(result *check.Result) iter.Seq[group] {
	return func(yield func(group) bool) {
		files, findings := result.Files, result.Findings
		if result.PoliciesOnly {
			files = nil
		}

		for len(files)+len(findings) > 0 {
			var next group

			next.Namespace = builtinNamespace

			if len(files) == 0 || len(findings) > 0 && findings[0].File < files[0] {
				next.Input = findings[0].File
			} else {
				next.Input, files = files[0], files[1:]
			}

			for ; len(findings) > 0 && findings[0].File == next.Input; findings = findings[1:] {
				next.findings = append(next.findings, policy.Finding{Finding: findings[0]})
			}

			if len(next.findings) == 0 {
				next.Successes = 1
			}

			if !yield(next) {
				return
			}
		}
	}
}

// conftest returns the group in conftest's terms, given a way to turn each finding.
func (g group) conftest(turn func(policy.Finding) output.Result) output.CheckResult {
	result := output.CheckResult{FileName: g.Input, Namespace: g.Namespace, Successes: g.Successes}

	for _, finding := range g.findings {
		if finding.Severity == catalog.Error {
			result.Failures = append(result.Failures, turn(finding))
		} else {
			result.Warnings = append(result.Warnings, turn(finding))
		}
	}

	for _, query := range g.Exceptions {
		result.Exceptions = append(result.Exceptions, output.Result{Message: query})
	}

	return result
}

// sentence serves formats that have room only for a message. That of a
// user's policy stays as it is under conftest; ours gains its place and rule.
func sentence(finding policy.Finding) string {
	if finding.Query != "" {
		return finding.Message
	}

	var where []string
	if finding.Position.Line > 0 {
		where = append(where, "line "+strconv.Itoa(finding.Position.Line))
	}

	if subject := subjectOf(finding.Finding); subject != "" {
		where = append(where, subject)
	}

	text := finding.Message + " [" + finding.Rule + "]"
	if where != nil {
		text = strings.Join(where, ", ") + ": " + text
	}

	return text
}
