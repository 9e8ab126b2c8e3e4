package terms_test

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/terms"
)

func TestAWrongTypeReadsAsNothing(t *testing.T) {
	for _, term := range []*ast.Term{nil, ast.NullTerm(), ast.BooleanTerm(false), ast.MustParseTerm(`{"a": null}`)} {
		_, isInt := terms.Int(term, "a")
		if isInt || terms.Text(term, "a") != "" || terms.Literal(term) != "" || terms.Items(term, "a") != nil ||
			terms.Object(term, "a").Len() != 0 || terms.IsTrue(term, "a") || !terms.IsAbsent(terms.At(term, "a")) {
			t.Errorf("%v holds something", term)
		}
	}
}

func TestWithAndWithoutLeaveTheOriginal(t *testing.T) {
	const text = `{"a": [{"b": 1}], "c": {"d": 2}}`

	root := ast.MustParseTerm(text)

	for want, got := range map[string]*ast.Term{
		`{"a": [{"b": 1, "x": {"y": 3}}], "c": {"d": 2}}`: terms.With(root, terms.Items(ast.MustParseTerm(`["a", 0, "x", "y"]`)), ast.InternedTerm(3)),
		`{"a": [{"b": 1}], "c": {}}`:                      terms.Without(root, "c", "d"),
		text:                                              terms.Without(root, "x", "y"),
	} {
		if !got.Equal(ast.MustParseTerm(want)) || root.String() != text {
			t.Errorf("got %v from %v, want %s", got, root, want)
		}
	}
}

func TestANumberKeepsEveryDigit(t *testing.T) {
	const digits = "9007199254740993"

	if number := ast.MustParseTerm(digits); string(terms.JSON(number.Value)) != digits || terms.Literal(number) != digits {
		t.Errorf("got %s and %s", terms.JSON(number.Value), terms.Literal(number))
	}
}
