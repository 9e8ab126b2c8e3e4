// Package policies embeds fleetvet's Rego: the router, the libraries, the
// rules with their tests and examples, and the portable edition's twins and adapters.
package policies

import "embed"

// Files holds this folder.
//
//go:embed *.rego lib portable rules
var Files embed.FS
