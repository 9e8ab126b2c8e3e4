package triage

import (
	"cmp"
	"slices"

	"github.com/fleetvet/fleetvet/internal/finding"
)

// Settle decides on each finding and gap, puts everything in order, merges what is repeated, and leaves only what is reported.
func (p Policy) Settle(r *Result) {
	slices.Sort(r.Files)
	r.Files, r.Tallies = slices.Compact(r.Files), mergeTallies(r.Tallies)

	// Each checker that needs an unreadable document reports it.
	slices.SortFunc(r.Findings, finding.Compare)
	r.Findings = slices.CompactFunc(r.Findings, func(a, b finding.Finding) bool { return a.IsUnreadable() && finding.Compare(a, b) == 0 })

	if !p.IsAdmission {
		r.Notes = append(r.Notes, p.waiverNotes(r)...)
	}

	// A waiver for one build must not hide the same mistake in another, so each disposition is merged apart.
	decided := map[finding.Disposition][]finding.Finding{}

	for _, found := range r.Findings {
		found = p.Decide(found)
		decided[found.Disposition] = append(decided[found.Disposition], found)
	}

	r.Findings, r.Suppressed = mergeScopes(decided[finding.Reported]), map[finding.Disposition]int{}

	for disposition, findings := range decided {
		if disposition != finding.Reported {
			r.Suppressed[disposition] = len(mergeScopes(findings))
		}
	}

	r.Unchecked = Distinct(r.Unchecked)
	for i, left := range r.Unchecked {
		r.Unchecked[i] = p.DecideGap(left)
	}
}

// Distinct sorts gaps, and keeps one of each: every build that uses a base meets what is unchecked in it.
func Distinct(unchecked []finding.Unchecked) []finding.Unchecked {
	compare := func(a, b finding.Unchecked) int {
		order := cmp.Or(finding.CompareLocations(a.At, b.At), cmp.Compare(a.Reason.ID, b.Reason.ID), cmp.Compare(a.Message, b.Message))
		if order != 0 || a.At.Line > 0 {
			return order
		}

		// The objects of one template have no lines to tell them apart.
		return cmp.Compare(a.Object.Name, b.Object.Name)
	}

	slices.SortFunc(unchecked, compare)

	return slices.CompactFunc(unchecked, func(a, b finding.Unchecked) bool { return compare(a, b) == 0 })
}
