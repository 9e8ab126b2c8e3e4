package discover

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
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

// undeclaredVariable matches an action such as Prometheus' {{ $labels.instance }}. In a text without ":=" no engine would take it.
var undeclaredVariable = regexp.MustCompile(`\{\{-?\s*\$[A-Za-z]`)

// isTemplate reports whether template syntax is why a text does not parse. A manifest that holds such
// syntax in a string, and is broken elsewhere, fails on the same line without it.
func isTemplate(c candidate) bool {
	if !hasTemplateMark(c.text) && !hasTokenLine(c.text) {
		return false
	}

	broken := c.firstUnreadable(c.text)
	if broken == 0 {
		return false
	}

	declares := bytes.Contains(c.text, []byte(":="))
	text := templateValue.ReplaceAllFunc(templateLine.ReplaceAll(tokenLine.ReplaceAll(c.text, nil), nil), func(action []byte) []byte {
		if at := undeclaredVariable.FindIndex(action); !declares && at != nil && at[0] == 0 {
			return action
		}

		return templateValue.ReplaceAll(action, []byte("${space}x"))
	})
	stillBroken := c.firstUnreadable(text)

	return stillBroken == 0 || stillBroken > broken
}

// firstUnreadable returns the line of the first fault that spoils a whole document, or 0.
func (c candidate) firstUnreadable(text []byte) int {
	for doc := range c.Documents(text) {
		if slices.ContainsFunc(doc.Notes.Faults, func(fault yamlread.Fault) bool { return len(fault.Path) == 0 }) {
			return doc.Start().Line
		}
	}

	return 0
}

// hasBareAction reports whether a text that parses is still a template: an action is unquoted, or makes an object's name.
func hasBareAction(c candidate) bool {
	if !bytes.Contains(c.text, []byte("{{")) {
		return false
	}

	for doc := range c.Documents(c.text) {
		if slices.ContainsFunc(doc.Notes.Faults, func(fault yamlread.Fault) bool { return fault.IsCollectionKey }) || strings.Contains(doc.Title(), "{{") {
			return true
		}
	}

	return false
}

func isChartTemplate(c candidate) bool { return c.isChartData && (isTemplate(c) || hasBareAction(c)) }

// yttAnnotation is a comment that ytt runs, such as "#@ load(...)" or "#@overlay/match".
var yttAnnotation = regexp.MustCompile(`(?m)(^|[ \t])#@( |(assert|data|library|overlay|schema|template|yaml)/)`)

// isYtt reports whether the text has annotations of its own, beside those of any template that it holds in a string.
func isYtt(c candidate) bool {
	if !bytes.Contains(c.text, []byte("#@")) {
		return false
	}

	count := len(yttAnnotation.FindAllIndex(c.text, -1))

	for doc := range c.Documents(c.text) {
		fieldpath.Walk(doc.Value, func(_ fieldpath.Path, value *ast.Term) {
			count -= len(yttAnnotation.FindAllStringIndex(terms.Text(value), -1))
		})
	}

	return count > 0
}

func isLocked(c candidate) bool { return bytes.HasPrefix(c.text, []byte("\x00GITCRYPT\x00")) }

var (
	jsonComment = regexp.MustCompile(`(?m)(^|[\s,{\[])/[/*]`)
	jsonStart   = regexp.MustCompile(`^\s*[{\[]`)
)

// isOtherTools recognises a file that has only the name of a manifest.
func isOtherTools(c candidate) bool {
	if c.isTyped {
		return false
	}

	isBrokenJSON := strings.EqualFold(filepath.Ext(c.Path), ".json") && !json.Valid(c.text)
	hasActions := hasTemplateMark(c.text) && (templateLine.Match(c.text) || templateValue.Match(c.text)) || hasTokenLine(c.text)

	return isBrokenJSON && jsonComment.Match(c.text) || isYtt(c) ||
		(c.isChartData || hasActions || isBrokenJSON && !jsonStart.Match(c.text)) && c.firstUnreadable(c.text) > 0
}
