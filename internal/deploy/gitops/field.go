package gitops

import (
	"iter"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/kustomize"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Field is a value in a document, which may be missing or of any type. It keeps its path, so that it can be located.
type Field struct {
	Doc  document.Document
	Path fieldpath.Path
	Term *ast.Term
}

// FieldOf returns a document as a whole.
func FieldOf(doc document.Document) Field { return Field{Doc: doc, Term: ast.NewTerm(doc.Value)} }

// At returns the field under a chain of keys.
func (f Field) At(keys ...string) Field {
	return Field{Doc: f.Doc, Path: slices.Concat(f.Path, fieldpath.New(keys...)), Term: terms.At(f.Term, keys...)}
}

// Below returns the field at a path.
func (f Field) Below(path fieldpath.Path) Field {
	inner := Field{Doc: f.Doc, Path: slices.Concat(f.Path, path)}
	if f.Term != nil {
		inner.Term = path.In(f.Term.Value)
	}

	return inner
}

// Exists reports whether it is there, and not null.
func (f Field) Exists() bool { return !terms.IsAbsent(f.Term) }

// IsTrue reports whether it is the boolean true.
func (f Field) IsTrue() bool { return terms.IsTrue(f.Term) }

// Text returns a string, and "" for anything else.
func (f Field) Text() string { return terms.Text(f.Term) }

// IsText reports whether it is a string.
func (f Field) IsText() bool {
	if f.Term == nil {
		return false
	}

	_, isText := f.Term.Value.(ast.String)

	return isText
}

// Items returns those of a list.
func (f Field) Items() []Field {
	var items []Field
	for i, item := range terms.Items(f.Term) {
		items = append(items, Field{Doc: f.Doc, Path: f.Path.Index(i), Term: item})
	}

	return items
}

// Entries yields those of a map, by key.
func (f Field) Entries() iter.Seq2[string, Field] {
	return func(yield func(string, Field) bool) {
		for _, key := range terms.Object(f.Term).Keys() {
			if name := terms.Text(key); !yield(name, f.At(name)) {
				return
			}
		}
	}
}

// IsUnknown reports whether the value, or a part of it, is filled in by something that was not seen.
func (f Field) IsUnknown() bool {
	return slices.ContainsFunc(f.Doc.Unknown(), func(path fieldpath.Path) bool { return path.HasPrefix(f.Path) })
}

// IsPlaceholder reports whether a text still holds a variable or a template's action.
func (f Field) IsPlaceholder() bool {
	return strings.Contains(f.Text(), "${") || strings.Contains(f.Text(), "{{")
}

// Places returns where the value is written. For a built document this replays the build.
func (f Field) Places() []finding.Location {
	return f.Doc.Origin.Locate(f.Doc, f.Path, document.ValuePart)
}

// Setting returns a change to a kustomization that takes this value.
func (f Field) Setting(name string) kustomize.Setting {
	return kustomize.Setting{Field: name, Value: terms.JSON(f.Term.Value), Locate: func(path fieldpath.Path) finding.Location {
		return f.Below(path).Place()
	}}
}

// DerivedSetting returns a change to a kustomization with a value that is made from this one.
func (f Field) DerivedSetting(name string, value ast.Value) kustomize.Setting {
	return kustomize.Setting{Field: name, Value: terms.JSON(value), Locate: func(fieldpath.Path) finding.Location { return f.Place() }}
}

// Place is the first of its Places, which is the one to edit.
func (f Field) Place() finding.Location { return f.Places()[0] }

// Known returns its text, or "" if that is filled in later.
func (f Field) Known() string {
	if f.IsPlaceholder() {
		return ""
	}

	return f.Text()
}
