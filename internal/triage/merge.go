package triage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
)

// mergeScopes makes one finding of a mistake that several builds repeat. The findings must be sorted.
func mergeScopes(findings []finding.Finding) []finding.Finding {
	merged := findings[:0]

	for len(findings) > 0 {
		size := 1
		for size < len(findings) && finding.CompareLocations(findings[0].At, findings[size].At) == 0 {
			size++
		}

		merged, findings = append(merged, mergeAtOnePlace(findings[:size])...), findings[size:]
	}

	return merged
}

// mergeAtOnePlace keeps apart the findings of one build that differ: a single prefix can make several names too long.
func mergeAtOnePlace(findings []finding.Finding) []finding.Finding {
	if !slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.Scopes != nil }) {
		return findings
	}

	byScope := map[string][]finding.Finding{}

	for _, found := range findings {
		scope := strings.Join(found.Scopes, "\n")
		byScope[scope] = append(byScope[scope], found)
	}

	var merged []finding.Finding

	for _, scope := range slices.Sorted(maps.Keys(byScope)) {
		for i, same := range finding.Pair(finding.Keys(byScope[scope]), finding.Keys(merged)) {
			found := byScope[scope][i]
			if same < 0 {
				same = slices.IndexFunc(merged, func(earlier finding.Finding) bool { return isRepeat(earlier, found) })
			}

			if same < 0 {
				merged = append(merged, found)
			} else {
				merged[same] = join(merged[same], found)
			}
		}
	}

	slices.SortStableFunc(merged, finding.Compare)

	return merged
}

func join(earlier, found finding.Finding) finding.Finding {
	earlier.Scopes = slices.Compact(slices.Concat(earlier.Scopes, found.Scopes))
	earlier.Quotable = earlier.Quotable && found.Quotable

	return earlier
}

// isRepeat reports whether two findings at one place say the same, as when commonLabels
// or a patch copies one value into many fields, objects and builds, or an ApplicationSet its template into Applications.
func isRepeat(a, b finding.Finding) bool {
	return a.At.Line > 0 && (a.Scopes != nil || b.Scopes != nil) && a.Policy == nil && b.Policy == nil && a.Rule == b.Rule && a.Message == b.Message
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
