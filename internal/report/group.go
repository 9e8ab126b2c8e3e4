package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/conftest/output"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// builtinNamespace is the namespace of the built-in rules in conftest's formats.
const builtinNamespace = "fleetvet"

// group is conftest's unit of report: what one namespace says about one file.
type group struct {
	finding.Tally

	findings  []finding.Finding
	unchecked []finding.Unchecked
}

// groups returns those of the built-in rules, and then those of the user's policies.
// Whatever is given as unchecked goes with the built-in rules.
func groups(result *triage.Result, unchecked ...finding.Unchecked) []group {
	byGroup := map[finding.Group][]finding.Finding{}

	var checked []string
	if !result.PoliciesOnly {
		checked = slices.Clone(result.Files)
	}

	for _, found := range result.Findings {
		key := finding.Group{Input: found.At.File}
		if found.Policy != nil {
			key = found.Policy.Group
		} else {
			checked = append(checked, found.At.File)
		}

		byGroup[key] = append(byGroup[key], found)
	}

	leftIn := map[string][]finding.Unchecked{}

	for _, left := range unchecked {
		leftIn[left.At.File], checked = append(leftIn[left.At.File], left), append(checked, left.At.File)
	}

	slices.Sort(checked)
	checked = slices.Compact(checked)

	all := make([]group, 0, len(checked)+len(result.Tallies))

	for _, file := range checked {
		next := group{findings: byGroup[finding.Group{Input: file}], unchecked: leftIn[file]}
		next.Input, next.Namespace = file, builtinNamespace

		// A file that was checked, and has no findings, counts as one success.
		if _, wasRead := slices.BinarySearch(result.Files, file); next.findings == nil && wasRead && !result.PoliciesOnly {
			next.Successes = 1
		}

		all = append(all, next)
	}

	for _, tally := range result.Tallies {
		all = append(all, group{Tally: tally, findings: byGroup[tally.Group]})
	}

	return all
}

// conftest returns the group in conftest's terms, given a way to convert each finding.
func (g group) conftest(convert func(finding.Finding) output.Result) output.CheckResult {
	result := output.CheckResult{FileName: g.Input, Namespace: g.Namespace, Successes: g.Successes}

	for _, found := range g.findings {
		if found.Severity == finding.Error {
			result.Failures = append(result.Failures, convert(found))
		} else {
			result.Warnings = append(result.Warnings, convert(found))
		}
	}

	for _, query := range g.Exceptions {
		result.Exceptions = append(result.Exceptions, output.Result{Message: query})
	}

	return result
}

// sentence serves formats that have room only for a message. That of a
// user's policy stays as it is under conftest; ours gains its place and rule.
func sentence(found finding.Finding) string {
	if found.Policy != nil {
		return found.Message
	}

	var where []string
	if found.At.Line > 0 {
		where = append(where, "line "+strconv.Itoa(found.At.Line))
	}

	if subject := subjectOf(found); subject != "" {
		where = append(where, subject)
	}

	text := found.Message + " [" + found.Rule + "]"
	if where != nil {
		text = strings.Join(where, ", ") + ": " + text
	}

	return text
}
