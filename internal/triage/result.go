package triage

import (
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Result is the outcome of a run.
type Result struct {
	// Files are sorted by name, and Findings by file, line, column and rule.
	Files    []string
	Findings []finding.Finding
	// Suppressed counts the findings that are not among them.
	Suppressed map[finding.Disposition]int
	Unchecked  []finding.Unchecked
	// Assumed says what was taken from where the input installs Agones, or is "".
	Assumed string
	// Notes name the waivers that are expired or unused.
	Notes []string
	// OwnRules describes the rules of the user's policies.
	OwnRules []catalog.Rule
	// From names the cluster that an audit listed the objects from, or is "". Files then holds a name for each object.
	From string
	// Tallies has one entry for each namespace of the user's policies and each input, sorted by those.
	Tallies []finding.Tally

	Objects int
	// These count what is deployed, once for each deployment, and how much of it was checked.
	Releases, Builds, CustomResources Share
	// Others counts the documents besides Objects that only the user's policies checked.
	Others       int
	PoliciesOnly bool

	// Undownloaded says which sources could not be fetched, unless waivers accept that. The run is then incomplete.
	Undownloaded error
	// HasFailure says that a build or a release had to be made, and was not.
	HasFailure bool
}

// Share says how many things of one kind were checked.
type Share struct{ Checked, Total int }

// Add counts one more.
func (s *Share) Add(isChecked bool) {
	if s.Total++; isChecked {
		s.Checked++
	}
}

// Count returns the number of findings with this severity.
func (r *Result) Count(severity finding.Severity) int {
	count := 0

	for _, found := range r.Findings {
		if found.Severity == severity {
			count++
		}
	}

	return count
}

// Strictness says what fails a run.
type Strictness struct {
	// NoFail lets errors pass, unless some input cannot be read.
	NoFail, FailOnWarn, FailOnUnchecked bool
}

// ExitCode follows conftest: 1 for errors or, if warnings fail too, 1 for warnings and 2 for errors.
func (r *Result) ExitCode(strict Strictness) int {
	hasErrors, hasWarnings := r.Count(finding.Error) > 0, r.Count(finding.Warning) > 0
	if strict.NoFail {
		hasErrors, strict.FailOnWarn = r.hasUnreadable(), false
	}

	switch {
	case strict.FailOnWarn && hasErrors:
		return 2
	case hasErrors, strict.FailOnWarn && hasWarnings, strict.FailOnUnchecked && slices.ContainsFunc(r.Unchecked, finding.Unchecked.Fails):
		return 1
	default:
		return 0
	}
}

func (r *Result) hasUnreadable() bool {
	return r.HasFailure || slices.ContainsFunc(r.Findings, func(found finding.Finding) bool { return found.IsUnreadable() && found.IsError() })
}
