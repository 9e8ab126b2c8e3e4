package builtins

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
	"gopkg.in/inf.v0"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

var quantityBuiltins = []builtin{{
	name: "k8s.parse_quantity",
	description: "Reads a resource quantity such as \"250m\" or \"1Gi\". `milli` is its size in thousandths, rounded away " +
		"from zero as in a stored Pod, and `rounded` says whether that changed it.",
	signature: types.NewFunction(
		types.Args(types.Named("quantity", operand)),
		record(map[string]types.Type{"milli": types.N, "rounded": types.B}),
	),
	call: parseQuantity,
}}

func parseQuantity(args []*ast.Term) (*ast.Term, error) {
	text, err := literalArg(args[0], "a string or a number")
	if err != nil {
		return nil, err
	}

	quantity, err := format.ParseQuantity(text)
	if err != nil {
		return nil, fmt.Errorf("%.40q: %w", text, err)
	}

	exact := quantity.RoundUp(resource.Milli)

	return ast.ObjectTerm(
		ast.Item(ast.InternedTerm("milli"), ast.NumberTerm(json.Number(thousandths(quantity)))),
		ast.InternedItem("rounded", !exact),
	), nil
}

func thousandths(quantity resource.Quantity) string {
	const safeInt64 = 1e15

	if size := quantity.AsApproximateFloat64(); size > -safeInt64 && size < safeInt64 {
		return strconv.FormatInt(quantity.MilliValue(), 10)
	}

	exact := quantity.AsDec()

	return exact.Round(exact, 3, inf.RoundUp).UnscaledBig().String()
}
