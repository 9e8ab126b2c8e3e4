package input

import (
	"slices"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

const skippedEncrypted = "SOPS-encrypted document"

// isEncrypted recognises the work of SOPS, which leaves the keys and makes ciphertext of the values.
func isEncrypted(doc *manifest.Document) bool {
	return doc.String("sops", "mac") != ""
}

// withoutEncrypted leaves such documents out of a unit and of its parts, and counts them.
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
