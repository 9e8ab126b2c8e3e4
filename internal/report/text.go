// Package report writes the result of a check, for people and for CI systems.
package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/fleetvet/fleetvet/internal/catalog"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/engine"
	"github.com/fleetvet/fleetvet/internal/manifest"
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

// Text writes each finding with its source line, then a summary.
func Text(out io.Writer, result *check.Result, colour bool) error {
	buffer := bufio.NewWriter(out)

	for _, finding := range result.Findings {
		fmt.Fprintln(buffer, describe(finding, painter(colour)))
	}

	fmt.Fprintln(buffer, Summary(result))

	return buffer.Flush()
}

func describe(finding engine.Finding, p painter) string {
	accent := red
	if finding.Severity == catalog.Warning {
		accent = yellow
	}

	text := fmt.Sprintf("%s %s %s %s\n",
		p.paint(bold, place(finding)+":"), p.paint(accent, string(finding.Severity)+":"),
		Printable(finding.Message), p.paint(faint, "["+finding.Rule+"]"))

	if position := finding.Position; strings.TrimSpace(position.Excerpt) != "" {
		number := strconv.Itoa(position.Line)
		line, indent, length := underline(position)
		text += fmt.Sprintf("  %s %s\n  %s %s%s\n",
			p.paint(faint, number+" |"), line, p.paint(faint, strings.Repeat(" ", len(number))+" |"),
			strings.Repeat(" ", indent), p.paint(accent, strings.Repeat("^", length)))
	}

	var where []string
	if finding.Object != "" {
		where = append(where, "in "+finding.Object)
	}

	if len(finding.Path) > 0 {
		where = append(where, "at "+finding.Path.String())
	}

	if where != nil {
		text += "  " + Printable(strings.Join(where, ", ")) + "\n"
	}

	if finding.Fix != "" {
		text += "  fix: " + Printable(finding.Fix) + "\n"
	}

	return text
}

func place(finding engine.Finding) string {
	text := Printable(finding.File)

	for _, number := range []int{finding.Position.Line, finding.Position.Column} {
		if number == 0 {
			break
		}

		text += ":" + strconv.Itoa(number)
	}

	return text
}

// underline returns the excerpt as it is shown, and the cells before and under the caret.
func underline(position manifest.Position) (line string, indent, length int) {
	chars := []rune(strings.ReplaceAll(position.Excerpt, "\t", " "))
	start := min(max(position.Column-position.ExcerptColumn, 0), len(chars))
	end := min(start+position.Width, len(chars))

	before, marked := Printable(string(chars[:start])), Printable(string(chars[start:end]))
	if position.ExcerptColumn > 1 {
		before = "..." + before
	}

	return before + marked + Printable(string(chars[end:])), runewidth.StringWidth(before), max(runewidth.StringWidth(marked), 1)
}

// Summary counts the findings, what was checked, and what was not.
func Summary(result *check.Result) string {
	text := fmt.Sprintf("%s and %s in %s from %s",
		counted(result.Count(catalog.Error), "error"), counted(result.Count(catalog.Warning), "warning"),
		counted(result.Objects, "object"), counted(len(result.Files), "file"))

	if result.Ignored > 0 {
		text += "; " + counted(result.Ignored, "finding") + " ignored by comment"
	}

	var skipped []string
	for _, what := range slices.Sorted(maps.Keys(result.Skipped)) {
		skipped = append(skipped, counted(result.Skipped[what], what))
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
