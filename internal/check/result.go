package check

import (
	"cmp"
	"slices"
	"time"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Result is the outcome of a run.
type Result struct {
	// Files are sorted by name, and Findings by file, line, column and rule.
	Files    []string
	Findings []finding.Finding
	// Suppressed counts the findings that are not among them.
	Suppressed map[finding.Suppression]int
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
	// Builds counts the kustomizations that were built, once for each deployment.
	Builds int
	// Others counts the documents besides Objects that only the user's policies checked.
	Others       int
	PoliciesOnly bool

	// unrendered says that a chart or a package had to render, and did not.
	unrendered bool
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

	isMissed := func(left finding.Unchecked) bool { return !left.Reason.Harmless }

	switch {
	case strict.FailOnWarn && hasErrors:
		return 2
	case hasErrors, strict.FailOnWarn && hasWarnings, strict.FailOnUnchecked && slices.ContainsFunc(r.Unchecked, isMissed):
		return 1
	default:
		return 0
	}
}

func (r *Result) hasUnreadable() bool {
	return r.unrendered || slices.ContainsFunc(r.Findings, func(found finding.Finding) bool { return isUnreadable(found) && found.IsError() })
}

func isUnreadable(found finding.Finding) bool {
	return found.Policy == nil && found.Rule == "input/unreadable"
}

// Add enters a verdict on a stored object, which an audit gets from the webhook's reviewer.
func (r *Result) Add(verdict checker.Verdict) { r.add(verdict) }

// SettleStored puts the result of an audit in order. The reviewer has already left out what is waived.
func (r *Result) SettleStored() { r.settle(nil) }

func (r *Result) add(verdict checker.Verdict) {
	r.Findings, r.Tallies = append(r.Findings, verdict.Findings...), append(r.Tallies, verdict.Tallies...)
	r.Unchecked = append(r.Unchecked, verdict.Unchecked...)
}

// settle puts everything in order, merges what is repeated, and takes out the findings that are suppressed.
func (r *Result) settle(waivers []*config.Waiver) {
	slices.Sort(r.Files)
	r.Files = slices.Compact(r.Files)

	r.Unchecked = slices.DeleteFunc(r.Unchecked, func(left finding.Unchecked) bool { return left.At.Incidental })

	slices.SortFunc(r.Unchecked, func(a, b finding.Unchecked) int {
		return cmp.Or(finding.CompareLocations(a.At, b.At), cmp.Compare(a.Reason.Noun, b.Reason.Noun), cmp.Compare(a.Message, b.Message))
	})

	// Every build that uses a kustomize base reports what is unchecked in it.
	r.Unchecked = slices.CompactFunc(r.Unchecked, func(a, b finding.Unchecked) bool {
		return a.At.Line > 0 && finding.CompareLocations(a.At, b.At) == 0 && a.Reason == b.Reason && a.Message == b.Message
	})

	// Each checker that needs an unreadable document reports it.
	slices.SortFunc(r.Findings, finding.Compare)
	r.Findings = slices.CompactFunc(r.Findings, func(a, b finding.Finding) bool { return isUnreadable(a) && finding.Compare(a, b) == 0 })

	r.Findings = slices.DeleteFunc(r.Findings, finding.Finding.IsIncidental)
	r.waive(waivers, time.Now())

	// A waiver for one build must not hide the same mistake in another, so the waived findings are merged apart.
	isWaived := func(found finding.Finding) bool { return found.Suppressed == finding.ByWaiver }
	if slices.ContainsFunc(r.Findings, isWaived) {
		waived := slices.DeleteFunc(slices.Clone(r.Findings), func(found finding.Finding) bool { return !isWaived(found) })
		r.Findings = append(mergeScopes(slices.DeleteFunc(r.Findings, isWaived)), mergeScopes(waived)...)
	} else {
		r.Findings = mergeScopes(r.Findings)
	}

	r.suppress()
	r.Tallies = mergeTallies(r.Tallies)
}

func (r *Result) suppress() {
	r.Suppressed = map[finding.Suppression]int{}

	r.Findings = slices.DeleteFunc(r.Findings, func(found finding.Finding) bool {
		ignores := func(at finding.Location) bool { return slices.Contains(at.Ignores, found.Rule) }
		if ignores(found.At) || slices.ContainsFunc(found.Via, ignores) {
			found.Suppressed = finding.ByComment
		}

		if found.Suppressed != "" {
			r.Suppressed[found.Suppressed]++
		}

		return found.Suppressed != ""
	})
}

func mergeTallies(tallies []finding.Tally) []finding.Tally {
	slices.SortFunc(tallies, func(a, b finding.Tally) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Input, b.Input))
	})

	var merged []finding.Tally

	for _, tally := range tallies {
		if len(merged) == 0 || merged[len(merged)-1].Group != tally.Group {
			merged = append(merged, finding.Tally{Group: tally.Group})
		}

		sum := &merged[len(merged)-1]
		sum.Successes, sum.Exceptions = sum.Successes+tally.Successes, append(sum.Exceptions, tally.Exceptions...)
	}

	for _, tally := range merged {
		slices.Sort(tally.Exceptions)
	}

	return merged
}
