package input

import (
	"path/filepath"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/manifest"
)

// The roles that a file's name decides.
const (
	roleKustomization manifest.Role = "kustomization"
	roleKUDOParams    manifest.Role = "kudo-params"
)

func assignRole(doc *manifest.Document) {
	if doc.Role != manifest.RoleOther {
		return
	}

	switch name := filepath.Base(doc.File); {
	case slices.Contains(kustomizationNames, name):
		doc.Role = roleKustomization
	case name == "params.yaml" && ast.NewTerm(doc.Value).Get(ast.InternedTerm("parameters")) != nil:
		doc.Role = roleKUDOParams
	}
}
