// Package policies holds fleetvet's Rego, and gives its library to any Go program that evaluates Rego with OPA.
package policies

import (
	"embed"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins"
	"github.com/fleetvet/fleetvet/internal/catalog"
)

// Files holds the router, the libraries, the rules with their tests and examples, and the portable edition's twins and adapters.
//
//go:embed *.rego lib portable rules
var Files embed.FS

// Register gives every OPA compiler in this process data.fleetvet.v1, data.fleetvet.findings and the builtins.
// A compiler loads only what its modules refer to. It does not see queries, so read the library from a module.
//
// The rules have their default severities and settings. Call Register before any compiler is in use.
// It replaces any other [ast.DefaultModuleLoader].
func Register() {
	builtins.Register()

	defaults := func() (catalog.Configuration, error) { return catalog.Defaults{}, nil }
	ast.DefaultModuleLoader(catalog.Library{Files: Files, Configure: defaults}.Load)
}
