package builtins_test

import (
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"k8s.io/apimachinery/pkg/api/validation"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"pgregory.net/rapid"

	"github.com/fleetvet/fleetvet/builtins"
)

// invoke calls a builtin past the type checker, as input of an unknown type does.
func invoke(name string, args ...*ast.Term) (result *ast.Term, err error) {
	builtins.Register()

	err = topdown.GetBuiltin(name)(topdown.BuiltinContext{}, args, func(term *ast.Term) error {
		result = term

		return nil
	})

	return result, err
}

func invokeText(call string) (*ast.Term, error) {
	expr := ast.MustParseExpr(call)

	return invoke(expr.Operator().String(), expr.Operands()...)
}

func TestResults(t *testing.T) {
	for call, want := range map[string]string{
		`bigint.cmp("9223372036854775808", 9223372036854775807)`: `1`,
		`bigint.cmp(9007199254740992, 9007199254740993)`:         `-1`,
		`bigint.cmp("-0", 0)`:                                    `0`,
		`bigint.cmp("010", 10.0)`:                                `0`,
		`bigint.cmp(4.32e+08, "+432000000")`:                     `0`,
		`bigint.cmp("1e999", 0)`:                                 `1`,
		`bigint.sum(18446744073709551616, 1)`:                    `18446744073709551617`,
		`bigint.product(4294967297, "4294967297")`:               `18446744082299486209`,
		`bigint.fits(2147483647, "int32")`:                       `true`,
		`bigint.fits(2147483648, "int32")`:                       `false`,
		`bigint.fits(-2147483648, "int32")`:                      `true`,
		`bigint.fits(-2147483649, "int32")`:                      `false`,
		`bigint.fits(9223372036854775807, "int64")`:              `true`,
		`bigint.fits(9223372036854775808, "int64")`:              `false`,
		`bigint.via_float64(8611686018427387904)`:                `"8611686018427388000"`,
		`bigint.via_float64(9007199254740993)`:                   `"9007199254740992"`,
		`bigint.via_float64(9007199254740994)`:                   `"9007199254740994"`,
		`bigint.via_float64(-9223372036854775807)`:               `"-9223372036854776000"`,
		`k8s.parse_quantity("1Gi")`:                              `{"milli": 1073741824000, "rounded": false}`,
		`k8s.parse_quantity("0.5m")`:                             `{"milli": 1, "rounded": true}`,
		`k8s.parse_quantity(-1.5)`:                               `{"milli": -1500, "rounded": false}`,
		`k8s.parse_quantity("2E")`:                               `{"milli": 2000000000000000000000, "rounded": false}`,
		`k8s.is_format("port-name", "4101")`:                     `false`,
		`k8s.is_format("quantity", "1e999999999")`:               `false`,
		`k8s.validate_labels({"a": null})`:                       `[]`,
		`k8s.validate_labels({"a": 1})`:                          `[{"key": "a", "msg": "label \"a\" must have a string value; its type is number"}]`,
		`k8s.validate_labels({"a/": ""})`:                        `[{"key": "a/", "msg": "label key \"a/\" has a name after the \"/\" that is empty"}]`,
	} {
		if got, err := invokeText(call); err != nil || got.String() != want {
			t.Errorf("%s = %v, %v; want %s", call, got, err, want)
		}
	}
}

func TestAWrongArgumentIsAnError(t *testing.T) {
	for call, want := range map[string]string{
		`bigint.cmp(1.5, 1)`:              "not a whole number",
		`bigint.cmp(1, "0x10")`:           "not a decimal integer",
		`bigint.cmp(1, "")`:               "not a decimal integer",
		`bigint.cmp(null, 1)`:             "got null",
		`bigint.cmp("1e1000", 1)`:         "more than 1000 digits",
		`bigint.cmp("1e999999999", 1)`:    "more than 1000 digits",
		`bigint.cmp("1e-999999999", 1)`:   "more than 1000 digits",
		`bigint.fits(1, "int8")`:          `"int32" or "int64"`,
		`bigint.via_float64("1e400")`:     "beyond the range",
		`k8s.validate_labels([])`:         "want an object",
		`k8s.validate_annotations({1:1})`: "want a string",
		`k8s.is_format("nope", "a")`:      "unknown format",
		`k8s.parse_quantity("512MB")`:     "512MB",
	} {
		if got, err := invokeText(call); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s = %v, %v; want an error with %q", call, got, err, want)
		}
	}
}

func TestVerdictsAreTheAPIServers(t *testing.T) {
	text := rapid.StringMatching(`([a-zA-Z.-]{0,3}(a{250})?/){0,2}[aZ0_.+ é-]{0,3}(a{60})?[aZ0_.-]{0,2}`)

	rapid.Check(t, func(t *rapid.T) {
		key, value := text.Draw(t, "key"), text.Draw(t, "value")
		entries := map[string]string{key: value}

		for name, valid := range map[string]bool{
			"k8s.validate_labels":      len(metavalidation.ValidateLabels(entries, nil)) == 0,
			"k8s.validate_annotations": len(validation.ValidateAnnotations(entries, nil)) == 0,
		} {
			problems, err := invoke(name, ast.ObjectTerm(ast.InternedItem(key, value)))
			if err != nil || problems.Equal(ast.ArrayTerm()) != valid {
				t.Fatalf("%s gives %v, %v; valid = %t", name, problems, err, valid)
			}
		}
	})
}

func FuzzBuiltins(f *testing.F) {
	for _, seed := range []string{"", "int64", "quantity", "1e999999999", "-0.5e3", "9Ei", "a/b/c", "*/5 * * * *", "TZ=", "../UTC", "\xff"} {
		f.Add(seed, "7")
		f.Add("quantity", seed)
	}

	f.Fuzz(func(t *testing.T, first, second string) {
		text, other := ast.StringTerm(first), ast.StringTerm(second)
		object := ast.ObjectTerm(ast.Item(text, other), ast.InternedItem("apiVersion", "v1"), ast.InternedItem("kind", "Pod"))

		for _, builtin := range builtins.Declarations() {
			for _, args := range [][]*ast.Term{{text, other, object}, {text, object, other}, {object, text, other}, {ast.ArrayTerm(text), ast.NullTerm(), text}} {
				if result, err := invoke(builtin.Name, args[:builtin.Decl.Arity()]...); result == nil && err == nil {
					t.Fatalf("%s%v is undefined, which a rule would read as a pass", builtin.Name, args)
				}
			}
		}
	})
}
