package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Summary counts the findings and what was checked. Its further lines say what
// was not: by reason or, if verbose, one by one.
func Summary(result *check.Result, verbose bool) string {
	lines := []string{totals(result)}

	var missed, harmless []finding.Unchecked

	for _, left := range result.Unchecked {
		if left.Reason.Harmless {
			harmless = append(harmless, left)
		} else {
			missed = append(missed, left)
		}
	}

	if harmless != nil {
		lines[0] += "; skipped " + byReason(harmless)
	}

	if result.Assumed != "" {
		lines = append(lines, "assumed: "+Printable(result.Assumed))
	}

	if missed != nil {
		lines = append(lines, "not checked: "+byReason(missed))

		if !verbose {
			lines[len(lines)-1] += " (--verbose lists them)"
		}
	}

	for _, left := range missed {
		if advice := "  " + left.Reason.Advice; left.Reason.Advice != "" && !slices.Contains(lines, advice) {
			lines = append(lines, advice)
		}
	}

	if verbose {
		var listed []string
		for _, left := range slices.Concat(harmless, missed) {
			listed = append(listed, fmt.Sprintf("%s not checked: %s [%s]", place(left.At), Printable(uncheckedMessage(left)), left.Reason.ID))
		}

		lines = append(listed, lines...)
	}

	return strings.Join(lines, "\n")
}

func totals(result *check.Result) string {
	checked := counted(result.Objects, "object")
	if result.Others > 0 {
		checked += " and " + counted(result.Others, "other document")
	}

	from := counted(len(result.Files), "file")
	if result.Builds > 0 {
		from = counted(result.Builds, "build") + " and " + from
	}

	text := fmt.Sprintf("%s and %s in %s from %s",
		counted(result.Count(finding.Error), "error"), counted(result.Count(finding.Warning), "warning"),
		checked, cmp.Or(Printable(result.From), from))

	exceptions := 0
	for _, tally := range result.Tallies {
		exceptions += len(tally.Exceptions)
	}

	if exceptions > 0 {
		text += "; " + counted(exceptions, "exception")
	}

	parts := []string{text}
	for _, why := range slices.Sorted(maps.Keys(result.Suppressed)) {
		parts = append(parts, counted(result.Suppressed[why], "finding")+" "+string(why))
	}

	return strings.Join(parts, "; ")
}

func byReason(unchecked []finding.Unchecked) string {
	counts := map[string]int{}
	for _, left := range unchecked {
		counts[left.Reason.Noun]++
	}

	var parts []string
	for _, noun := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, counted(counts[noun], noun))
	}

	return strings.Join(parts, ", ")
}

func uncheckedMessage(left finding.Unchecked) string {
	return cmp.Or(left.Message, strings.ReplaceAll(left.Reason.Noun, pluralMark, ""))
}

// pluralMark stands where a noun phrase takes its s, if that is not at its end.
const pluralMark = "{s}"

func counted(count int, noun string) string {
	if !strings.Contains(noun, pluralMark) {
		noun += pluralMark
	}

	ending := "s"
	if count == 1 {
		ending = ""
	}

	return strconv.Itoa(count) + " " + strings.ReplaceAll(noun, pluralMark, ending)
}
