package crd

import (
	"regexp"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
)

var (
	// newerCheck matches what the library refuses and the API server of 1.34 takes: a minimum that is no int64, and a number beyond int32.
	newerCheck = regexp.MustCompile(`^Minimum boundary value must be of type|value must be of type \w+ with format (int32|float) `)
	// unusableBound matches a bound under which the API server of 1.34 refuses each value too: it reads 9223372036854775807 as 2^63.
	unusableBound = regexp.MustCompile(`^(Maximum|MultipleOf)(?: boundary)? value must be of type integer .* in (.*)$`)
)

// boundFault returns false unless the library's error is about an unusable bound.
func boundFault(written ast.Value, text string) (document.SchemaFault, bool) {
	match := unusableBound.FindStringSubmatch(text)
	if match == nil {
		return document.SchemaFault{}, false
	}

	keyword := map[string]string{"Maximum": "maximum", "MultipleOf": "multipleOf"}[match[1]]
	detail := "is refused, as any value would be: the " + keyword + " in its CRD is no int64 once it is read as a float64"

	return document.SchemaFault{Problem: document.WrongValue, Path: resolve(written, match[2]), Detail: detail}, true
}
