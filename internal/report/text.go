// Package report writes the result of a check, for people and for CI systems.
package report

import (
	"bufio"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// ANSI attributes.
const (
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	yellow = "1;33"
)

// painter colours text, or leaves it alone.
type painter bool

func (p painter) paint(attribute, text string) string {
	if !p {
		return text
	}

	return "\x1b[" + attribute + "m" + text + "\x1b[0m"
}

// writeText writes each finding with its source line, then a summary.
func writeText(out *bufio.Writer, result *check.Result, options Options) error {
	for _, found := range result.Findings {
		fmt.Fprintln(out, describe(found, painter(options.Colour)))
	}

	fmt.Fprintln(out, Summary(result))

	return nil
}

func describe(found finding.Finding, p painter) string {
	accent := red
	if found.Severity == finding.Warning {
		accent = yellow
	}

	text := fmt.Sprintf("%s %s %s %s\n",
		p.paint(bold, place(found)), p.paint(accent, string(found.Severity)+":"),
		Printable(found.Message), p.paint(faint, "["+Printable(found.Rule)+"]"))

	if position := found.At.Position; strings.TrimSpace(position.Excerpt) != "" {
		number := strconv.Itoa(position.Line)
		line, indent, length := underline(position)
		text += fmt.Sprintf("  %s %s\n  %s %s%s\n",
			p.paint(faint, number+" |"), line, p.paint(faint, strings.Repeat(" ", len(number))+" |"),
			strings.Repeat(" ", indent), p.paint(accent, strings.Repeat("^", length)))
	}

	lines := details(found)
	for i, detail := range lines {
		lines[i] = "  " + Printable(detail) + "\n"
	}

	return text + strings.Join(lines, "")
}

// details are the lines that follow a message: the object and the field, and the fix.
func details(found finding.Finding) []string {
	var lines []string
	if subject := subjectOf(found); subject != "" {
		lines = append(lines, subject)
	}

	if found.Fix != "" {
		lines = append(lines, "fix: "+found.Fix)
	}

	return lines
}

// subjectOf reads as "in Fleet games/arena, at spec.replicas".
func subjectOf(found finding.Finding) string {
	var where []string
	if found.Object != "" {
		where = append(where, "in "+found.Object)
	}

	if len(found.Path) > 0 {
		where = append(where, "at "+found.Path.String())
	}

	return strings.Join(where, ", ")
}

func place(found finding.Finding) string {
	text := found.At.File + ":"

	if position := found.At.Position; position.Line > 0 && position.Column > 0 {
		text += fmt.Sprintf("%d:%d:", position.Line, position.Column)
	} else if position.Line > 0 {
		text += fmt.Sprintf("%d:", position.Line)
	}

	return PrintableLine(text)
}

// underline returns the excerpt as it is shown, and the cells before and under the caret.
func underline(position finding.Position) (line string, indent, length int) {
	chars := []rune(strings.ReplaceAll(position.Excerpt, "\t", " "))
	start := min(max(position.Column-position.ExcerptColumn, 0), len(chars))
	end := min(start+position.Width, len(chars))

	before, marked := Printable(string(chars[:start])), Printable(string(chars[start:end]))
	if position.ExcerptColumn > 1 {
		before = "..." + before
	}

	// The line is made printable whole, since a CI command may lie across the pieces.
	return Printable(before + marked + string(chars[end:])), runewidth.StringWidth(before), max(runewidth.StringWidth(marked), 1)
}

// Summary counts the findings, what was checked, and what was not.
func Summary(result *check.Result) string {
	checked := counted(result.Objects, "object")
	if result.Others > 0 {
		checked += " and " + counted(result.Others, "other document")
	}

	text := fmt.Sprintf("%s and %s in %s from %s",
		counted(result.Count(finding.Error), "error"), counted(result.Count(finding.Warning), "warning"),
		checked, counted(len(result.Files), "file"))

	exceptions := 0
	for _, tally := range result.Tallies {
		exceptions += len(tally.Exceptions)
	}

	if exceptions > 0 {
		text += "; " + counted(exceptions, "exception")
	}

	for _, why := range slices.Sorted(maps.Keys(result.Suppressed)) {
		text += "; " + counted(result.Suppressed[why], "finding") + " " + string(why)
	}

	counts := map[string]int{}
	for _, left := range result.Unchecked {
		counts[left.Reason.Noun]++
	}

	var skipped []string
	for _, noun := range slices.Sorted(maps.Keys(counts)) {
		skipped = append(skipped, counted(counts[noun], noun))
	}

	if skipped != nil {
		text += "; skipped " + strings.Join(skipped, ", ")
	}

	return text
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}

	return strconv.Itoa(count) + " " + noun
}
