package builtins

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

var formatBuiltins = []builtin{{
	name:        "k8s.is_format",
	description: "Says whether `text` has the `format`, one of: " + strings.Join(format.Names(), ", ") + ".",
	signature:   types.NewFunction(types.Args(types.Named("format", types.S), types.Named("text", types.S)), types.B),
	call:        isFormat,
}}

func isFormat(args []*ast.Term) (*ast.Term, error) {
	name, err := stringArg(args[0])
	if err != nil {
		return nil, err
	}

	check, found := format.Lookup(name)
	if !found {
		return nil, fmt.Errorf("unknown format %.40q", name)
	}

	text, err := stringArg(args[1])
	if err != nil {
		return nil, err
	}

	return ast.InternedTerm(check(text)), nil
}
