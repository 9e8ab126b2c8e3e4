package rules

import (
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// requester returns what the rules' input says of the user behind an admission request.
func (c *Checker) requester(request checker.Request) [][2]*ast.Term {
	if request.Admission == nil || c.trustedOwners.MatchString(request.Admission.UserInfo.Username) {
		return nil
	}

	return [][2]*ast.Term{ast.InternedItem("untrusted_owner", true)}
}

// asWritten hides, in an admission request, the resourceVersion of the Agones kinds whose spec
// only people write. The rules are lenient with a stored object, but an update is not stored yet.
func asWritten(doc document.Document) document.Document {
	if doc.Stage != document.Admission || doc.Text("metadata", "resourceVersion") == "" {
		return doc
	}

	if kind := doc.Type(); !strings.HasSuffix(kind.Group, "agones.dev") || kind.Kind == "GameServer" {
		return doc
	}

	doc.Value = terms.Without(ast.NewTerm(doc.Value), "metadata", "resourceVersion").Value

	return doc
}
