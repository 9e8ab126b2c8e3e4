// Command capabilities prints OPA's capabilities with fleetvet's builtins, for Regal and for editors.
package main

import (
	"encoding/json"
	"log"
	"os"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins"
)

func main() {
	builtins.Register()

	if err := json.NewEncoder(os.Stdout).Encode(ast.CapabilitiesForThisVersion()); err != nil {
		log.Fatal(err)
	}
}
