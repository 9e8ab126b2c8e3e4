package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable escapes line breaks and control characters, so that the user's
// text can neither steer a terminal nor start a line of its own.
func Printable(text string) string {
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

func needsEscape(char rune) bool { return !unicode.IsGraphic(char) || char == unicode.ReplacementChar }
