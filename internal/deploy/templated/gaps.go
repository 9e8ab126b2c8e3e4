package templated

import (
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/spell"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// gapOf returns the gap that a finding at a traced field depends on, or nil.
func (r *Rendering) gapOf(t trace, isMissing bool) *finding.Unchecked {
	isReplaceable := func(cause value) bool { return r.IsUnknown(cause.source, cause.path) }

	switch {
	case r.Unknown == nil || t.isLiteral:
	case isMissing && t.actions == "" && !slices.ContainsFunc(r.block(t.template), printsEntries):
		// No value can add a field where the template has no action to print it.
	case t.causes == nil || slices.ContainsFunc(t.causes, isReplaceable):
		return r.Unknown
	}

	if r.IsBlank != nil && r.awaitsValue(t) {
		return new(finding.UnknownValues.At(finding.Location{File: r.Root}, "some of the chart's defaults are left for its user to fill in"))
	}

	return nil
}

// awaitsValue reports whether the field comes from a blank default, or the template printed nothing for it.
func (r *Rendering) awaitsValue(t trace) bool {
	object, isMap := t.Value.(ast.Object)
	below := r.block(t.template)
	isUnset, isMisspelt := r.readsUnset(t.actions)

	switch {
	case isUnset && !isMisspelt && t.causes == nil, slices.ContainsFunc(t.causes, func(cause value) bool { return r.IsBlank(cause.Value) }):
		return true
	case t.Value == ast.String("") || t.Value == ast.NullValue:
		return t.actions != "" && !isMisspelt || t.actions == "" && len(below) > 0 && printsEntries(below[0])
	default:
		return isMap && object.Len() == 1 && object.Until(func(_, term *ast.Term) bool { return terms.IsAbsent(term) })
	}
}

var valueName = regexp.MustCompile(`\.Values((\.\w+)+)`)

// readsUnset reports whether actions read a value that nothing sets and that has no default, and whether one of nearly that name is set.
func (r *Rendering) readsUnset(actions string) (isUnset, isMisspelt bool) {
	for _, match := range valueName.FindAllStringSubmatch(actions, -1) {
		keys := strings.Split(match[1], ".")[1:]
		parent, key := fieldpath.New(keys[:len(keys)-1]...), keys[len(keys)-1]

		var siblings []string

		for _, one := range r.allValues() {
			if len(one.path) == len(keys) && one.path.HasPrefix(parent) {
				siblings = append(siblings, one.name)
			}
		}

		if !slices.Contains(siblings, key) {
			isUnset, isMisspelt = !strings.Contains(actions, "default"), isMisspelt || spell.IsTypo(key, siblings)
		}
	}

	return isUnset, isMisspelt
}

// block returns the lines of a template after a place, as far as they may belong to the map there. A file inside
// an archive cannot be read, and may have any action.
func (r *Rendering) block(at finding.Location) (lines []string) {
	text, err := files.ReadRegular(r.Tree, at.File)
	if err != nil || at.Line == 0 {
		return []string{"{{"}
	}

	all := strings.Split(string(text), "\n")

	for _, line := range all[min(at.Line, len(all)):] {
		content := strings.TrimLeft(line, " ")
		if strings.TrimSpace(content) == "" {
			continue
		}

		if len(line)-len(content) < at.Column-1 && !printsEntries(content) {
			break
		}

		lines = append(lines, content)
	}

	return lines
}

// printsEntries reports whether a line starts with an action, which may print keys as well as values.
func printsEntries(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, "- "), "{{") }

// withReleaseName opens a gap at each text that holds the name of the release, which we have made up.
// A fault counts if it remains under the shortest name.
func (r *Rendering) withReleaseName(doc document.Document) document.Document {
	why := finding.UnknownValues.At(finding.Location{File: r.Root}, "nothing says what the chart's release is called; --release-name does")

	fieldpath.Walk(doc.Value, func(path fieldpath.Path, term *ast.Term) {
		if text := terms.Text(term); strings.Contains(text, r.MadeUpName) {
			gap := document.Gap{Kind: document.MayChange, Path: slices.Clone(path), Unchecked: why, IsGuess: true}
			if text != r.MadeUpName {
				gap.Instead = ast.StringTerm(strings.ReplaceAll(text, r.MadeUpName, "a"))
			}

			doc.Gaps = append(doc.Gaps, gap)
		}
	})

	return doc
}
