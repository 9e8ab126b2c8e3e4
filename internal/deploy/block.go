package deploy

import (
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// InString moves a place in the YAML that a string holds, such as an inline patch, to the string's file.
// Only a literal block keeps its lines there. For any other string it returns the string's own place.
func InString(tree files.Tree, outer, inner finding.Location) finding.Location {
	// If the file cannot be read again, no line matches.
	data, _ := ReadText(tree, outer.File)
	lines, line := strings.Split(string(data), "\n"), outer.Line+inner.Line

	if inner.Line == 0 || inner.ExcerptColumn > 1 || line > len(lines) {
		return outer
	}

	indent, _, isSame := strings.Cut(lines[line-1], inner.Excerpt)
	if !isSame || strings.TrimSpace(indent) != "" {
		return outer
	}

	inner.Line, inner.Column, inner.Excerpt = line, inner.Column+len(indent), indent+inner.Excerpt
	outer.Position, outer.Ignores = inner.Position, slices.Concat(outer.Ignores, inner.Ignores)

	return outer
}
