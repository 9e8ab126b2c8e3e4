package check

import (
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
		if !slices.ContainsFunc(byScope[scope], func(earlier finding.Finding) bool { return isCopy(earlier, found) }) {
			byScope[scope] = append(byScope[scope], found)
		}
	}

	var merged []finding.Finding

	for _, scope := range slices.Sorted(maps.Keys(byScope)) {
		for i, same := range finding.Pair(finding.Keys(byScope[scope]), finding.Keys(merged)) {
			if found := byScope[scope][i]; same < 0 {
				merged = append(merged, found)
			} else if isReported := found.Suppressed == ""; isReported != (merged[same].Suppressed == "") {
				// The mistake is reported for the builds in which nothing suppresses it.
				if isReported {
					merged[same] = found
				}
			} else {
				merged[same].Scopes = slices.Concat(merged[same].Scopes, found.Scopes)
				merged[same].Quotable = merged[same].Quotable && found.Quotable
			}
		}
	}

	slices.SortStableFunc(merged, finding.Compare)

	return merged
}

// isCopy reports whether two findings of one build and place are of one written value, as
// when commonLabels copies an entry into the labels and the selectors of every object.
func isCopy(a, b finding.Finding) bool {
	isValue := a.At.Line > 0 && a.Key.Value != finding.Digest{} && !a.Key.IsCollection

	return isValue && a.Scopes != nil && a.Policy == nil && a.Rule == b.Rule && a.Message == b.Message && a.Key.Value == b.Key.Value && a.Suppressed == b.Suppressed
}
