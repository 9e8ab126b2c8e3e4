package audit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// withheld takes the place of any text that could quote a Secret.
const withheld = "the message is withheld, since it may quote a Secret"

const secretKind = "Secret"

var (
	valueFields = []string{"data", "stringData", "binaryData"}
	lastApplied = fieldpath.New("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
)

func isSecret(doc document.Document) bool {
	return kindOf(doc).GroupKind() == schema.GroupKind{Kind: secretKind}
}

// withhold edits the verdict on a Secret. The checkers get its real values, so that the verdict is the webhook's.
func withhold(verdict checker.Verdict) {
	for i := range verdict.Findings {
		found := &verdict.Findings[i]
		if !mayQuoteValues(*found) {
			continue
		}

		found.Message = withheld

		if found.Policy != nil {
			found.Fix, found.Policy.Metadata = "", nil
		}
	}

	for i := range verdict.Unchecked {
		verdict.Unchecked[i].Message = withheld
	}
}

// mayQuoteValues holds for all that a user's policy says. A built-in rule quotes only what is at or below its path.
func mayQuoteValues(found finding.Finding) bool {
	isAbove := func(field string) bool { return found.Path.HasPrefix(fieldpath.New(field)) }

	return found.Policy != nil || slices.ContainsFunc(valueFields, isAbove) || lastApplied.HasPrefix(found.Path)
}
