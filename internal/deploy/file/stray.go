package file

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// withStrayNoted marks a document that is no object, in a file that is plainly meant for kubectl.
// In a walk, one before the first object may be front matter for another tool.
func (r reader) withStrayNoted(doc document.Document, isAlone bool) document.Document {
	if doc.Class != document.Other && doc.Class != document.Untyped || doc.YAML.IsEmptyList || doc.Value == ast.NullValue {
		return doc
	}

	// An apiVersion alone makes no manifest of a file: the index of a Helm repository has one too, as do other tools' files.
	if isAlone && doc.Text("apiVersion") != "" && terms.At(ast.NewTerm(doc.Value), "spec") == nil && r.isWalked() {
		return doc
	}

	if doc.YAML.ListVersion() == "" && (isArrayOfObjects(doc.Value) || doc.YAML.FollowsObject() || r.Named && doc.YAML.IsAmongObjects()) {
		doc.Class, doc.Notes.Stray = document.Untyped, true
	}

	return doc
}

func isArrayOfObjects(value ast.Value) bool {
	array, isArray := value.(*ast.Array)

	return isArray && array.Len() > 0 && !array.Until(func(item *ast.Term) bool {
		return terms.Text(item, "apiVersion") == "" || terms.Text(item, "kind") == "" || terms.At(item, "metadata") == nil
	})
}
