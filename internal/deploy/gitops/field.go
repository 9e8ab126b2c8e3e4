package gitops

import (
	"encoding/json"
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

// field is a value in a document, which may be missing or of any type. It keeps its path, so that it can be located.
type field struct {
	doc  document.Document
	path fieldpath.Path
	term *ast.Term
}

func fieldOf(doc document.Document) field { return field{doc: doc, term: ast.NewTerm(doc.Value)} }

func (f field) at(keys ...string) field {
	return field{doc: f.doc, path: slices.Concat(f.path, fieldpath.New(keys...)), term: terms.At(f.term, keys...)}
}

func (f field) below(path fieldpath.Path) field {
	inner := field{doc: f.doc, path: slices.Concat(f.path, path)}

	if f.term != nil {
		if value, err := f.term.Value.Find(ast.Ref(path)); err == nil {
			inner.term = ast.NewTerm(value)
		}
	}

	return inner
}

func (f field) exists() bool { return !terms.IsAbsent(f.term) }
func (f field) isTrue() bool { return terms.IsTrue(f.term) }
func (f field) text() string { return terms.Text(f.term) }

func (f field) isText() bool {
	if f.term == nil {
		return false
	}

	_, isText := f.term.Value.(ast.String)

	return isText
}

func (f field) items() []field {
	var items []field
	for i, item := range terms.Items(f.term) {
		items = append(items, field{doc: f.doc, path: f.path.Index(i), term: item})
	}

	return items
}

// entries yields those of a map, by key.
func (f field) entries() iter.Seq2[string, field] {
	return func(yield func(string, field) bool) {
		for _, key := range terms.Object(f.term).Keys() {
			if name := terms.Text(key); !yield(name, f.at(name)) {
				return
			}
		}
	}
}

// isUnknown reports whether the value, or a part of it, is filled in by something that was not seen.
func (f field) isUnknown() bool {
	return slices.ContainsFunc(f.doc.Notes.Suppressed, func(path fieldpath.Path) bool { return path.HasPrefix(f.path) })
}

// isPlaceholder reports whether a text still holds a variable or a template's action.
func (f field) isPlaceholder() bool {
	return strings.Contains(f.text(), "${") || strings.Contains(f.text(), "{{")
}

// places returns where the value is written. For a built document this replays the build.
func (f field) places() []finding.Location {
	return f.doc.Origin.Locate(f.doc, f.path, document.ValuePart)
}

// setting returns a change to a kustomization that takes this value.
func (f field) setting(name string) kustomize.Setting {
	return kustomize.Setting{Field: name, Value: toJSON(f.term.Value), Locate: func(path fieldpath.Path) finding.Location {
		return f.below(path).places()[0]
	}}
}

// derivedSetting returns a change to a kustomization with a value that is made from this one.
func (f field) derivedSetting(name string, value ast.Value) kustomize.Setting {
	return kustomize.Setting{Field: name, Value: toJSON(value), Locate: func(fieldpath.Path) finding.Location { return f.places()[0] }}
}

func toJSON(value ast.Value) json.RawMessage {
	// A value that was read from YAML always has a form in JSON.
	plain, _ := ast.JSON(value)
	encoded, _ := json.Marshal(plain)

	return encoded
}

// replaced returns a copy of a value with another at a path. It adds the maps that lead there.
func replaced(root *ast.Term, path fieldpath.Path, value *ast.Term) *ast.Term {
	if len(path) == 0 {
		return value
	}

	if index, isIndex := path.IndexAt(0); isIndex {
		items := slices.Clone(terms.Items(root))
		items[index] = replaced(items[index], path[1:], value)

		return ast.ArrayTerm(items...)
	}

	changed := ast.NewObject()
	terms.Object(root).Foreach(changed.Insert)
	changed.Insert(path[0], replaced(changed.Get(path[0]), path[1:], value))

	return ast.NewTerm(changed)
}
