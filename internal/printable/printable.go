// Package printable makes the user's text safe to print.
package printable

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// CICommand is obeyed anywhere in a line of a job's log: by Azure's agent, and without "vso" by GitHub's runner.
var CICommand = regexp.MustCompile(`##(?:vso)?\[`)

// Text escapes line breaks, control characters and CI commands, so that
// the user's text can steer neither a terminal nor a job, nor start a line of its own.
func Text(text string) string {
	if strings.Contains(text, "##") {
		text = CICommand.ReplaceAllStringFunc(text, func(command string) string { return strings.Replace(command, "[", `\[`, 1) })
	}

	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}

	var escaped strings.Builder

	for _, char := range text {
		if needsEscape(char) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(char), "'"))
		} else {
			escaped.WriteRune(char)
		}
	}

	return escaped.String()
}

// Line is Text for text that starts a line, where "::" opens a command to GitHub's runner.
func Line(text string) string {
	if text = Text(text); strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}

	return text
}

// Lines is Text for text that keeps its line breaks.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Text(line)
	}

	return strings.Join(lines, "\n")
}

func needsEscape(char rune) bool { return !unicode.IsGraphic(char) || char == unicode.ReplacementChar }
