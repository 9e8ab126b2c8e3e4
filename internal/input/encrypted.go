package input

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const skippedEncrypted = "SOPS-encrypted document"

// bySOPS recognises the work of SOPS, which leaves the keys and makes ciphertext of some or all values.
func bySOPS(doc *manifest.Document) bool { return doc.String("sops", "mac") != "" }

func isCiphertext(text string) bool { return strings.HasPrefix(text, "ENC[") }

// isEncrypted reports whether not even the document's type can be read.
func isEncrypted(doc *manifest.Document) bool {
	kind := doc.String("kind")

	return bySOPS(doc) && (kind == "" || isCiphertext(kind) || isCiphertext(doc.String("apiVersion")))
}

// markCiphertext leaves the rules the plain part of an object, as of a patch.
func markCiphertext(doc *manifest.Document) {
	if !bySOPS(doc) {
		return
	}

	doc.Annotate("partial", ast.InternedTerm(true))

	hidden := pathsWhere(doc, func(_, value *ast.Term) bool { return isCiphertext(terms.Text(value)) })
	explain(doc, append(hidden, manifest.Path{ast.InternedTerm("sops")}))
}

// withoutEncrypted leaves wholly encrypted documents out of a unit and of its parts, and counts them.
func withoutEncrypted(unit Unit) Unit {
	return func() Batch {
		batch := unit()
		read := len(batch.Documents)

		if batch.Documents = slices.DeleteFunc(batch.Documents, isEncrypted); len(batch.Documents) < read {
			if batch.Skipped == nil {
				batch.Skipped = map[string]int{}
			}

			batch.Skipped[skippedEncrypted] += read - len(batch.Documents)
		}

		for i, part := range batch.More {
			batch.More[i] = withoutEncrypted(part)
		}

		return batch
	}
}
