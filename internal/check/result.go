package check

import (
	"cmp"
	"iter"
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/policy"
)

// Result is the outcome of a run.
type Result struct {
	// Files are sorted by name, and Findings by file, line, column and rule.
	Files    []string
	Findings []engine.Finding
	Objects  int
	// Ignored counts the findings that comments silenced.
	Ignored int
	// Skipped counts what was not checked, by a noun phrase in the singular.
	Skipped map[string]int

	// PolicyFindings come from the user's policies, in the same order as Findings.
	PolicyFindings []policy.Finding
	// Tallies has one entry for each namespace and input, sorted by those.
	Tallies []policy.Tally
	// Others counts the documents besides Objects that only the policies checked.
	Others       int
	PoliciesOnly bool

	tallyIndex map[policy.Scope]int
	// unrendered says that a chart or a package had to render, and did not.
	unrendered bool
}

// All merges both kinds of finding. Those of built-in rules have no Query.
func (r *Result) All() iter.Seq[policy.Finding] {
	return func(yield func(policy.Finding) bool) {
		ours, theirs := r.Findings, r.PolicyFindings

		for len(ours)+len(theirs) > 0 {
			var next policy.Finding

			if len(ours) == 0 || len(theirs) > 0 && engine.Compare(theirs[0].Finding, ours[0]) < 0 {
				next, theirs = theirs[0], theirs[1:]
			} else {
				next.Finding, ours = ours[0], ours[1:]
			}

			if !yield(next) {
				return
			}
		}
	}
}

// Count returns the number of findings with this severity.
func (r *Result) Count(severity catalog.Severity) int {
	count := 0

	for finding := range r.All() {
		if finding.Severity == severity {
			count++
		}
	}

	return count
}

// ExitCode follows conftest: 1 for errors or, if warnings fail too, 1 for warnings and 2 for errors.
func (r *Result) ExitCode(failOnWarn bool) int {
	hasErrors := r.Count(catalog.Error) > 0

	switch {
	case failOnWarn && hasErrors:
		return 2
	case hasErrors, failOnWarn && r.Count(catalog.Warning) > 0:
		return 1
	default:
		return 0
	}
}

// HasUnreadable reports whether some input went unchecked, which fails a run even under --no-fail.
func (r *Result) HasUnreadable() bool {
	return r.unrendered || slices.ContainsFunc(r.Findings, func(finding engine.Finding) bool {
		return isUnreadable(finding) && isError(finding)
	})
}

func isError(finding engine.Finding) bool { return finding.Severity == catalog.Error }

func isUnreadable(finding engine.Finding) bool { return finding.Rule == "input/unreadable" }

func (r *Result) add(findings []engine.Finding) {
	for _, finding := range findings {
		if finding.Ignored {
			r.Ignored++
		} else {
			r.Findings = append(r.Findings, finding)
		}
	}
}

func (r *Result) addVerdict(verdict policy.Verdict) {
	r.PolicyFindings = append(r.PolicyFindings, verdict.Findings...)

	if r.tallyIndex == nil {
		r.tallyIndex = map[policy.Scope]int{}
	}

	for _, tally := range verdict.Tallies {
		if i, known := r.tallyIndex[tally.Scope]; known {
			r.Tallies[i].Successes += tally.Successes
			r.Tallies[i].Exceptions = append(r.Tallies[i].Exceptions, tally.Exceptions...)
		} else {
			r.tallyIndex[tally.Scope] = len(r.Tallies)
			r.Tallies = append(r.Tallies, tally)
		}
	}
}

func (r *Result) sort() {
	slices.Sort(r.Files)
	r.Files = slices.Compact(r.Files)

	// An unreadable item is reported once more for its List, when policies take that whole.
	slices.SortFunc(r.Findings, engine.Compare)
	r.Findings = slices.CompactFunc(r.Findings, func(a, b engine.Finding) bool { return isUnreadable(a) && engine.Compare(a, b) == 0 })

	slices.SortFunc(r.PolicyFindings, policy.Compare)

	r.tallyIndex = nil
	slices.SortFunc(r.Tallies, func(a, b policy.Tally) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Input, b.Input))
	})

	for _, tally := range r.Tallies {
		slices.Sort(tally.Exceptions)
	}
}
