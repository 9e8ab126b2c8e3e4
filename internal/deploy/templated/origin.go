package templated

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// origin is that of one document of a template's output.
type origin struct {
	rendering *Rendering
	output    valuetrace.Output
	index     int
}

// trace is what is known of where a field came from.
type trace struct {
	field

	template finding.Location
	causes   []value
	// isLiteral says that the field is there, and that the template spells it out.
	isLiteral bool
}

func (o origin) Scope() string { return o.rendering.Scope }

// Locate gives the value that caused the field and then the template, or else the template alone.
func (o origin) Locate(doc document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	if part == document.ObjectPart {
		return []finding.Location{{File: doc.File}}
	}

	o.rendering.mutex.Lock()
	defer o.rendering.mutex.Unlock()

	traced := o.trace(doc, path, part)

	var places []finding.Location

	for _, cause := range traced.causes {
		// What the command line sets has no place.
		if at := cause.doc.Origin.Locate(cause.doc, cause.path, part); at[0].Line > 0 {
			if places != nil {
				at[0].Note = "where another part of the value is set"
			}

			places = append(places, at...)
		}
	}

	if places != nil {
		traced.template.Note = "where the template prints it"
	}

	return o.rendering.declared(append(places, traced.template))
}

// Revise implements document.Reviser.
func (o origin) Revise(doc document.Document, found finding.Finding, part document.Part) finding.Finding {
	r := o.rendering

	r.mutex.Lock()
	defer r.mutex.Unlock()

	traced, isQuotable := o.trace(doc, found.Path, part), found.Quotable && doc.Class == document.Object
	if found.Quotable = found.Quotable && len(traced.causes) == 1 && r.quotesFix(traced.field, traced.causes[0]); found.Quotable {
		found.Written = traced.causes[0].path
	} else if isQuotable && traced.actions != "" {
		found.Fix = "Print the value through quote in the template."
		if slices.ContainsFunc(traced.causes, r.isAltered) {
			found.Fix = "Put the value in quotes, and print it through quote in the template."
		}
	}

	// As under conftest, the user's policies see a chart as it is rendered.
	if found.Policy == nil {
		found.Gap = r.gapOf(traced, len(traced.path) < len(found.Path))
	}

	return found
}

func (o origin) trace(doc document.Document, path fieldpath.Path, part document.Part) trace {
	// A comment in a template is printed too, so the output knows what it ignores.
	inOutput := document.Written{}.Locate(doc, path, part)[0]
	traced := trace{
		field:    field{Value: doc.Value, output: o.output, index: o.index},
		template: finding.Location{File: doc.File, Ignores: inOutput.Ignores},
	}

	// A missing field is blamed on its nearest parent.
	for i := range path {
		below, err := traced.Find(ast.Ref(path[i : i+1]))
		if err != nil {
			break
		}

		traced.Value, traced.path = below, path[:i+1]
	}

	marks := valuetrace.MarksAt(o.rendering.marks()[o.output.ID()], inOutput.Position)
	if len(marks) == 0 || marks[0].From.File == "" {
		return traced
	}

	traced.template.File, traced.template.Position = marks[0].From.File, marks[0].From.Position

	for _, mark := range marks {
		traced.actions += mark.Action
	}

	if at := &traced.template; marks[0].Action == "" && marks[0].Line == inOutput.Line {
		skipped := inOutput.Column - marks[0].Column
		at.Column, at.Width = at.Column+skipped, max(at.Width-skipped, 1)

		if traced.actions == "" || part == document.KeyPart {
			at.Width = min(at.Width, inOutput.Width)
		}
	}

	isWhole, isKey := len(traced.path) == len(path), part == document.KeyPart
	// The value of a block scalar is on the lines below the one that was located.
	isOneLine := ast.IsScalar(traced.Value) && doc.YAML.Locate(path) != doc.YAML.LocateKey(path)

	traced.isLiteral = isWhole && marks[0].Action == "" && (isKey || isOneLine && traced.actions == "")

	// Outside an object, as in a child operator's parameters, the template is to blame and not the value.
	if traced.isLiteral || len(traced.path) == 0 || doc.Class != document.Object {
		return traced
	}

	traced.causes = slices.DeleteFunc(o.rendering.causes(traced.field), func(cause value) bool {
		return isKey && cause.path.LastKey() != traced.path.LastKey()
	})

	return traced
}

// isAltered reports whether templates print a value otherwise than it is written.
func (r *Rendering) isAltered(cause value) bool {
	return slices.ContainsFunc(r.Sources[cause.source].Alterations, func(altered document.Alteration) bool { return altered.Path.HasPrefix(cause.path) })
}

// quotesFix reports whether quoting a value makes text of the field, and changes nothing else.
func (r *Rendering) quotesFix(at field, cause value) bool {
	_, text, isPlain := cause.doc.YAML.Plain(cause.path)
	if !isPlain || r.MayEdit == nil || !r.MayEdit(cause.source) {
		return false
	}

	effect := r.effects([]valuetrace.Probe{{Source: cause.source, Path: cause.path, Text: text}})[0]

	return !effect.Reshaped && len(effect.Changed) == 1 && effect.Changed[valuetrace.FieldID(at.output, at.index, at.path)] == ast.String(text).String()
}
