package deploy

import (
	"bytes"
	"regexp"
	"slices"
)

var (
	// templateMarks are in every text that the two patterns below match, and are faster to search for.
	templateMarks = []string{"{{", "{%", "{#", "<%", "${", "%{", " @", " %"}
	// These are the statements and expressions of Go, Jinja, ERB, Terraform, envsubst and Autoconf templates.
	templateLine  = regexp.MustCompile(`(?m)^[ \t]*(\{[{%#]|<%|[$%]\{|[@%]\w+[@%]).*$`)
	templateValue = regexp.MustCompile(`\{\{.*\}\}|(\{\{|\{%|<%).*|[$%]\{.*\}|(?P<space> )[@%]\w+[@%]`)

	// tokenLine is a line that sed or envsubst replaces with whole lines.
	tokenLine = regexp.MustCompile(`(?m)^[ \t]*(<[A-Z][A-Z0-9_-]+>|__[A-Z][A-Z0-9_]*__|\$[A-Z][A-Z0-9_]+)[ \t\r]*$`)
)

func hasTemplateMark(text []byte) bool {
	return slices.ContainsFunc(templateMarks, func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
}

func hasTokenLine(text []byte) bool {
	if !bytes.ContainsRune(text, '<') && !bytes.ContainsRune(text, '$') && !bytes.Contains(text, []byte("__")) {
		return false
	}

	for line := range bytes.Lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 && bytes.ContainsAny(line[:1], "<_$") && tokenLine.Match(line) {
			return true
		}
	}

	return false
}

// HasTemplateSyntax reports whether a text has what another tool may fill in, even if only inside a string.
func HasTemplateSyntax(text []byte) bool {
	return hasTemplateMark(text) && (templateLine.Match(text) || templateValue.Match(text)) || hasTokenLine(text)
}

// IsTemplate reports whether template syntax is why a text does not parse. A manifest that holds such
// syntax in a string, and is broken elsewhere, fails on the same line without it. brokenLine gives 0 for a text that parses.
func IsTemplate(text []byte, brokenLine func([]byte) int) bool {
	if !hasTemplateMark(text) && !hasTokenLine(text) {
		return false
	}

	broken := brokenLine(text)
	if broken == 0 {
		return false
	}

	text = templateLine.ReplaceAll(tokenLine.ReplaceAll(text, nil), nil)
	stillBroken := brokenLine(templateValue.ReplaceAll(text, []byte("${space}x")))

	return stillBroken == 0 || stillBroken > broken
}

var standIn = regexp.MustCompile(`(?i)^([x.*]{3,}=*|<.+>|todo)$|\byour|change.?me|replace|base.?64|[-_ ]here\b|placeholder|redacted|^some(?-i:[A-Z])`)

// maxStandIn spares the pattern a certificate or a file.
const maxStandIn = 100

// IsStandIn reports whether a text is what people write in place of a secret or a setting that they do not commit.
func IsStandIn(text string) bool { return len(text) <= maxStandIn && standIn.MatchString(text) }
