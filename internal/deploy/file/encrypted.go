package file

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// withCiphertextSuppressed leaves the rules only the plain part of an object that SOPS has partly encrypted.
func withCiphertextSuppressed(doc document.Document) document.Document {
	if doc.Stage == document.Rendered || !doc.IsFromSOPS() {
		return doc
	}

	doc.Stage = document.Partial
	hidden := fieldpath.Where(doc.Value, func(_, value *ast.Term) bool { return document.IsCiphertext(terms.Text(value)) })

	return doc.Suppress(append(hidden, fieldpath.New("sops"))...)
}
