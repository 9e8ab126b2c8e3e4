package builtins

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
)

// maxDigits bounds an operand, exponent included, so that 1e999999999 costs nothing.
const maxDigits = 1000

var (
	operand = types.NewAny(types.N, types.S)
	decimal = regexp.MustCompile(`^[-+]?([0-9]+)(?:\.([0-9]+))?(?:[eE]([-+]?[0-9]+))?$`)
)

var bigintBuiltins = []builtin{
	{
		name: "bigint.cmp",
		description: "Compares two integers exactly: -1 if `a` is less than `b`, 0 if they are equal, 1 if it is greater. " +
			"Operands of the `bigint` functions are whole numbers or decimal strings of up to " + strconv.Itoa(maxDigits) + " digits.",
		signature: types.NewFunction(types.Args(types.Named("a", operand), types.Named("b", operand)), types.N),
		call: onTwoIntegers(func(a, b *big.Int) *ast.Term {
			return ast.InternedTerm(a.Cmp(b))
		}),
	},
	arithmetic("bigint.sum", "Returns `a` plus `b` as an exact number.", (*big.Int).Add),
	arithmetic("bigint.sub", "Returns `a` minus `b` as an exact number.", (*big.Int).Sub),
	arithmetic("bigint.product", "Returns `a` times `b` as an exact number.", (*big.Int).Mul),
	{
		name:        "bigint.fits",
		description: "Says whether `n` lies in the range of `type`, which is \"int32\" or \"int64\".",
		signature:   types.NewFunction(types.Args(types.Named("n", operand), types.Named("type", types.S)), types.B),
		call:        fits,
	},
	{
		name: "bigint.via_float64",
		description: "Returns the decimal string that is stored after `n` has passed through a float64: " +
			"\"8611686018427388000\" for 8611686018427387904. That is the shortest decimal that identifies the nearest " +
			"float, so an integer can change even though a float64 holds it exactly. " +
			"Rego sorts any string above any number, so compare the result with `bigint.cmp`: " +
			"`bigint.cmp(bigint.via_float64(n), n) != 0` says that `n` changes.",
		signature: types.NewFunction(types.Args(types.Named("n", operand)), types.S),
		call:      viaFloat64,
	},
}

func arithmetic(name, description string, operation func(result, a, b *big.Int) *big.Int) builtin {
	return builtin{
		name: name, description: description,
		signature: types.NewFunction(types.Args(types.Named("a", operand), types.Named("b", operand)), types.N),
		call: onTwoIntegers(func(a, b *big.Int) *ast.Term {
			return ast.NewTerm(ast.Number(operation(a, a, b).String()))
		}),
	}
}

func onTwoIntegers(apply func(a, b *big.Int) *ast.Term) func([]*ast.Term) (*ast.Term, error) {
	return func(args []*ast.Term) (*ast.Term, error) {
		a, err := integerArg(args[0])
		if err != nil {
			return nil, err
		}

		b, err := integerArg(args[1])
		if err != nil {
			return nil, err
		}

		return apply(a, b), nil
	}
}

func fits(args []*ast.Term) (*ast.Term, error) {
	n, err := integerArg(args[0])
	if err != nil {
		return nil, err
	}

	switch args[1].Value {
	case ast.String("int64"):
		return ast.InternedTerm(n.IsInt64()), nil
	case ast.String("int32"):
		return ast.InternedTerm(n.IsInt64() && n.Int64() >= math.MinInt32 && n.Int64() <= math.MaxInt32), nil
	default:
		return nil, fmt.Errorf(`want the type "int32" or "int64", got %.40s`, args[1])
	}
}

func viaFloat64(args []*ast.Term) (*ast.Term, error) {
	n, err := integerArg(args[0])
	if err != nil {
		return nil, err
	}

	float, _ := n.Float64()
	if math.IsInf(float, 0) {
		return nil, errors.New("the integer is beyond the range of a float64")
	}

	return ast.StringTerm(strconv.FormatFloat(float, 'f', -1, 64)), nil
}

func integerArg(arg *ast.Term) (*big.Int, error) {
	text, err := literalArg(arg, "a number or a decimal string")
	if err != nil {
		return nil, err
	}

	if small, err := strconv.ParseInt(text, 10, 64); err == nil {
		return big.NewInt(small), nil
	}

	parts := decimal.FindStringSubmatch(text)
	if parts == nil {
		return nil, fmt.Errorf("%.40q is not a decimal integer", text)
	}

	// A missing exponent parses as 0, and one out of range as the nearest bound.
	exponent, _ := strconv.ParseInt(parts[3], 10, 16)
	if len(parts[2]) > maxDigits || exponent < -maxDigits || len(strings.TrimLeft(parts[1], "0"))+max(int(exponent), 0) > maxDigits {
		return nil, fmt.Errorf("%.40s has more than %d digits", text, maxDigits)
	}

	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return nil, fmt.Errorf("%.40s is not a whole number", text)
	}

	return exact.Num(), nil
}
