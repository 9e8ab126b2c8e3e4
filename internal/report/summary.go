package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/remote"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// Summary counts the findings and what was checked. Its further lines say what
// was not: by reason and, if the options ask for it, one by one.
func Summary(result *triage.Result, options Options) string {
	var (
		listed, advice   []string
		harmless, missed []finding.Unchecked
		accepted         = map[finding.Disposition][]finding.Unchecked{}
	)

	for _, left := range result.Unchecked {
		switch line := "  " + left.Reason.Advice; {
		case left.Reason.Harmless:
			harmless = append(harmless, left)
		case !left.Fails():
			accepted[left.Disposition] = append(accepted[left.Disposition], left)
		case left.Reason.Advice != "" && !slices.Contains(advice, line):
			advice = append(advice, line)

			fallthrough
		default:
			missed = append(missed, left)
		}

		if options.Verbose || options.FailsOnUnchecked && left.Fails() {
			verdict := "not checked"
			if left.Reason.Harmless {
				verdict = "skipped"
			}

			listed = append(listed, fmt.Sprintf("%s %s: %s [%s]", place(left.At), verdict, printable.Text(uncheckedMessage(left)), left.Reason.ID))
		}
	}

	lines := []string{totals(result)}
	if harmless != nil {
		lines[0] += "; skipped " + byReason(harmless)
	}

	if text := shares(result); text != "" {
		lines = append(lines, "checked: "+text)
	}

	if result.Assumed != "" {
		lines = append(lines, "assumed: "+printable.Text(result.Assumed))
	}

	for _, why := range slices.Sorted(maps.Keys(accepted)) {
		lines = append(lines, fmt.Sprintf("not checked, and %s: %s", why, byReason(accepted[why])))
	}

	if missed != nil && (options.Verbose || options.FailsOnUnchecked) {
		lines = append(lines, "not checked: "+byReason(missed))
	} else if missed != nil {
		lines = append(lines, "not checked: "+byReason(missed)+" (--verbose lists them)")
	}

	if fetchable := slices.DeleteFunc(missed, func(left finding.Unchecked) bool { return !left.IsFetchable }); len(fetchable) > 0 {
		lines = append(lines, "  --fetch would add "+byReason(fetchable))
	}

	return strings.Join(slices.Concat(listed, lines, advice), "\n")
}

// shares reads as "79 of 81 releases, 94 of 94 builds".
func shares(result *triage.Result) string {
	var parts []string

	for i, share := range []triage.Share{result.Releases, result.Builds, result.CustomResources} {
		if share.Total > 0 {
			parts = append(parts, fmt.Sprintf("%d of %s", share.Checked, counted(share.Total, []string{"release", "build", "custom resource"}[i])))
		}
	}

	return strings.Join(parts, ", ")
}

func totals(result *triage.Result) string {
	checked := counted(result.Objects, "object")
	if result.Others > 0 {
		checked += " and " + counted(result.Others, "other document")
	}

	text := fmt.Sprintf("%s and %s in %s from %s",
		counted(result.Count(finding.Error), "error"), counted(result.Count(finding.Warning), "warning"),
		checked, cmp.Or(printable.Text(result.From), counted(len(result.Files), "file")))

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

// Fetched reads as "12 sources in the cache, 3 newly downloaded".
func Fetched(all []remote.Resolution) string {
	downloaded := len(slices.DeleteFunc(slices.Clone(all), func(one remote.Resolution) bool { return !one.Downloaded }))

	return fmt.Sprintf("%s in the cache, %d newly downloaded", counted(len(all), "source"), downloaded)
}
