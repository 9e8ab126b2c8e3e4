package report

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// ciCommand is obeyed anywhere in a line of a job's log: by Azure's agent, and without "vso" by GitHub's runner.
var ciCommand = regexp.MustCompile(`##(?:vso)?\[`)

// Printable escapes line breaks, control characters and CI commands, so that
// the user's text can steer neither a terminal nor a job, nor start a line of its own.
func Printable(text string) string {
	if strings.Contains(text, "##") {
		text = ciCommand.ReplaceAllStringFunc(text, func(command string) string { return strings.Replace(command, "[", `\[`, 1) })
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

// PrintableLine is Printable for text that starts a line, where "::" opens a command to GitHub's runner.
func PrintableLine(text string) string {
	if text = Printable(text); strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}

	return text
}

func needsEscape(char rune) bool { return !unicode.IsGraphic(char) || char == unicode.ReplacementChar }

// Patch writes a diff. It has to be exact, except on a terminal, which would obey the file's control characters.
func Patch(out io.Writer, patch []byte, isTerminal bool) error {
	for line := range strings.Lines(string(patch)) {
		if isTerminal {
			line = Printable(strings.TrimRight(line, "\r\n")) + "\n"
		}

		if _, err := io.WriteString(out, line); err != nil {
			return err
		}
	}

	return nil
}
