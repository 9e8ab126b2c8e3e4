package templated

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

var metadata = fieldpath.New("metadata")

// withVersions notes the scalars that spell the release's version. Only if a rule then objects is the next version rendered.
func (r *Rendering) withVersions(doc document.Document, output valuetrace.Output, index int) document.Document {
	fieldpath.Walk(doc.Value, func(path fieldpath.Path, term *ast.Term) {
		// An upgrade may change all of an object's own metadata.
		if !ast.IsScalar(term.Value) || path.HasPrefix(metadata) {
			return
		}

		if text := terms.Literal(term); slices.ContainsFunc(r.Versions, func(version string) bool { return strings.Contains(text, version) }) {
			doc.Notes.Versioned = append(doc.Notes.Versioned, slices.Clone(path))
		}
	})

	if value := doc.Value; doc.Notes.Versioned != nil {
		doc.Notes.ConfirmVersioned = func() []fieldpath.Path { return r.changedByUpgrade(value, output, index) }
	}

	return doc
}

// changedByUpgrade lists the scalars that an object has in this version and in the next, and that differ.
func (r *Rendering) changedByUpgrade(object ast.Value, output valuetrace.Output, index int) (paths []fieldpath.Path) {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	if r.upgraded == nil {
		r.upgraded = r.ask(valuetrace.Question{Upgrade: true}).Upgraded
	}

	upgraded := document.Read(output.File, []byte(r.upgraded[output.ID()]))
	if index >= len(upgraded) || upgraded[index].Class != document.Object {
		return nil
	}

	for _, changed := range fieldpath.Diff(object, upgraded[index].Value) {
		if changed.Before != nil && changed.After != nil && ast.IsScalar(changed.Before.Value) {
			paths = append(paths, changed.Path)
		}
	}

	return paths
}
