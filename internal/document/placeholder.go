package document

import (
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Placeholder is a key or a value that another tool seems to fill in, such as ${SITE}.
type Placeholder struct {
	Path fieldpath.Path
	// Text is "" for a field that is missing, and that a patch would add.
	Text string
	// IsCertain says that the text is no literal, even if it would be valid as one.
	IsCertain bool
}

// Causes reports whether a finding is at or below the placeholder, or quotes it.
func (p Placeholder) Causes(found finding.Finding) bool {
	isBelow := len(found.Path) >= len(p.Path) && slices.EqualFunc(found.Path[:len(p.Path)], p.Path, (*ast.Term).Equal)

	return isBelow || p.Text != "" && strings.Contains(found.Message, p.Text)
}
