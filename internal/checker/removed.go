package checker

import (
	"errors"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// replacements maps each builtin that an earlier release had to the one that replaces it.
var replacements = map[string]string{"bigint.add": "bigint.sum", "bigint.mul": "bigint.product"}

// WithReplacements makes each compile error about a removed builtin, or about its twin, name the replacement.
func WithReplacements(err error) error {
	failures, _ := errors.AsType[ast.Errors](err)

	for _, failure := range failures {
		name, isUndefined := strings.CutPrefix(failure.Message, "undefined function ")

		if replacement := replacements[strings.TrimPrefix(name, "data.fleetvet.portable.")]; isUndefined && replacement != "" {
			failure.Message += ": use " + replacement + ", which returns a number and not text"
		}
	}

	return err
}
