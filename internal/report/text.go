// Package report writes the result of a check, for people and for CI systems.
package report

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/triage"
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
func writeText(out *bufio.Writer, result *triage.Result, options Options) error {
	for _, found := range result.Findings {
		fmt.Fprintln(out, describe(found, painter(options.Colour)))
	}

	fmt.Fprintln(out, Summary(result, options))

	return nil
}

func describe(found finding.Finding, p painter) string {
	accent := red
	if found.Severity == finding.Warning {
		accent = yellow
	}

	text := fmt.Sprintf("%s %s %s %s\n",
		p.paint(bold, place(found.At)), p.paint(accent, string(found.Severity)+":"),
		printable.Text(found.Message), p.paint(faint, "["+printable.Text(found.Rule)+"]"))

	if position := found.At.Position; strings.TrimSpace(position.Excerpt) != "" {
		number := strconv.Itoa(position.Line)
		line, indent, length := underline(position)
		text += fmt.Sprintf("  %s %s\n  %s %s%s\n",
			p.paint(faint, number+" |"), line, p.paint(faint, strings.Repeat(" ", len(number))+" |"),
			strings.Repeat(" ", indent), p.paint(accent, strings.Repeat("^", length)))
	}

	lines := details(found)
	for i, detail := range lines {
		lines[i] = "  " + printable.Text(detail) + "\n"
	}

	return text + strings.Join(lines, "")
}

// details are the lines that follow a message: the object and the field, the other places that made the value, and the fix.
func details(found finding.Finding) []string {
	var lines []string
	if subject := subjectOf(found); subject != "" {
		lines = append(lines, subject)
	}

	for _, step := range found.Via {
		line := "via " + step.File
		if step.Line > 0 {
			line += ":" + strconv.Itoa(step.Line)
		}

		if step.Note != "" {
			line += ", " + step.Note
		}

		lines = append(lines, line)
	}

	if found.Fix != "" {
		lines = append(lines, "fix: "+found.Fix)
	}

	return lines
}

// subjectOf reads as "in Fleet games/arena, at spec.replicas, as overlays/eu builds it".
func subjectOf(found finding.Finding) string {
	var where []string
	if title := found.Object.String(); title != "" {
		where = append(where, "in "+title)
	}

	if len(found.Path) > 0 {
		where = append(where, "at "+found.Path.String())
	}

	if len(found.Scopes) > 0 {
		where = append(where, "as "+builds(found.Scopes))
	}

	return strings.Join(where, ", ")
}

// builds reads as "a, b and 3 more build it".
func builds(scopes []string) string {
	const named = 3

	if len(scopes) == 1 {
		return scopes[0] + " builds it"
	}

	if len(scopes) > named+1 {
		scopes = append(scopes[:named:named], strconv.Itoa(len(scopes)-named)+" more")
	}

	last := len(scopes) - 1

	return strings.Join(scopes[:last], ", ") + " and " + scopes[last] + " build it"
}

func place(at finding.Location) string {
	text := at.File + ":"

	if at.Line > 0 && at.Column > 0 {
		text += fmt.Sprintf("%d:%d:", at.Line, at.Column)
	} else if at.Line > 0 {
		text += fmt.Sprintf("%d:", at.Line)
	}

	return printable.Line(text)
}

// underline returns the excerpt as it is shown, and the cells before and under the caret.
func underline(position finding.Position) (line string, indent, length int) {
	chars := []rune(strings.ReplaceAll(position.Excerpt, "\t", " "))
	start := min(max(position.Column-position.ExcerptColumn, 0), len(chars))
	end := min(start+position.Width, len(chars))

	before, marked := printable.Text(string(chars[:start])), printable.Text(string(chars[start:end]))
	if position.ExcerptColumn > 1 {
		before = "..." + before
	}

	// The line is made printable whole, since a CI command may lie across the pieces.
	return printable.Text(before + marked + string(chars[end:])), runewidth.StringWidth(before), max(runewidth.StringWidth(marked), 1)
}
