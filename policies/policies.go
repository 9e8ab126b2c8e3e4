// Package policies embeds fleetvet's Rego: the router, the libraries, and the
// rules with their tests and examples.
package policies

import "embed"

// Files holds this folder.
//
//go:embed *.rego lib rules
var Files embed.FS
