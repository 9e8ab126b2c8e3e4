package file

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// withStrayNoted marks a document that is no object, in a file that is plainly meant for kubectl.
// In a walk, one before the first object may be front matter for another tool.
func (f File) withStrayNoted(doc document.Document, isAlone bool) document.Document {
	if doc.Class != document.Other && doc.Class != document.Untyped || doc.YAML.IsEmptyList || doc.Value == ast.NullValue {
		return doc
	}

	// An apiVersion alone makes no manifest of a file: a Helm repository's index has one too, as do the overrides of kubectl run.
	lacks := func(key string) bool { return terms.At(ast.NewTerm(doc.Value), key) == nil }
	if isAlone && doc.Text("apiVersion") != "" && (lacks("metadata") || lacks("spec")) && !f.IsNamed {
		return doc
	}

	if doc.YAML.ListVersion() == "" && (isArrayOfObjects(doc.Value) || doc.YAML.FollowsObject() || f.IsNamed && doc.YAML.IsAmongObjects()) {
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
