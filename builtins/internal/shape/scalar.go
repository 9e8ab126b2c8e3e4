package shape

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/builtins/internal/format"
)

// maxSafeInteger is the largest integer that no other shares a float64 with.
const maxSafeInteger = 1<<53 - 1

func (s *scanner) scalar(term *ast.Term, want *shape) *ast.Term {
	switch value := term.Value.(type) {
	case ast.String:
		switch want.kind {
		case kindString, kindIntOrString:
			s.text(term, string(value), want)

			return term
		case kindQuantity:
			return s.quantity(term, string(value))
		}
	case ast.Number:
		switch want.kind {
		case kindInt32, kindInt64, kindIntOrString:
			return s.integer(term, value, want)
		case kindNumber:
			s.noteIfLarge(term, value)

			return term
		case kindQuantity:
			s.report("bare_quantity", term)
			s.noteIfLarge(term, value)

			return s.quantity(term, string(value))
		}
	case ast.Boolean:
		if want.kind == kindBoolean {
			return term
		}
	}

	return s.wrongType(term, want)
}

func (s *scanner) wrongType(term *ast.Term, want *shape) *ast.Term {
	s.report("type", term, ast.InternedItem("want", want.kind))

	switch want.kind {
	case kindString:
		return ast.InternedTerm("")
	case kindObject, kindMap:
		return ast.ObjectTerm()
	case kindList:
		return ast.ArrayTerm()
	default:
		return nil
	}
}

func (s *scanner) text(term *ast.Term, text string, want *shape) {
	zero := func() [2]*ast.Term { return ast.InternedItem("zero", text == "" && s.zeroIsAbsent(want)) }

	switch {
	case want.enum != nil && !slices.Contains(want.enum, text):
		s.report("enum", term, zero(), item("allowed", arrayOf(want.enum)))
	case want.maxLength != nil && int64(utf8.RuneCountInString(text)) > *want.maxLength:
		s.report("length", term, ast.InternedItem("max", *want.maxLength))
	case want.hasFormat != nil && !want.hasFormat(text):
		s.report("format", term, zero(), ast.InternedItem("format", want.format))
	case want.pattern != nil && !want.pattern.MatchString(text):
		s.report("pattern", term, zero(), ast.InternedItem("hint", want.hint))
	}
}

// zeroIsAbsent says whether Go reads a zero here as a field that was left out.
func (s *scanner) zeroIsAbsent(want *shape) bool {
	name, isField := s.path[len(s.path)-1].Value.(ast.String)

	return isField && s.owner.fields[string(name)] == want && !want.pointer && !want.required
}

func (s *scanner) quantity(term *ast.Term, text string) *ast.Term {
	if _, err := format.ParseQuantity(text); err != nil {
		s.report("format", term, ast.InternedItem("zero", false), ast.InternedItem("format", kindQuantity))

		return nil
	}

	return term
}

func (s *scanner) integer(term *ast.Term, number ast.Number, want *shape) *ast.Term {
	n, whole, fits := parseInteger(number)
	if !whole {
		return s.wrongType(term, want)
	}

	width := kindInt64
	if want.kind != kindInt64 {
		width, fits = kindInt32, fits && n >= math.MinInt32 && n <= math.MaxInt32
	}

	if !fits {
		s.report("overflow", term, ast.InternedItem("want", width))

		return nil
	}

	if outside(n, want.min, want.max) {
		s.report("range", term, append(bounds("min", want.min, "max", want.max), ast.InternedItem("zero", n == 0 && s.zeroIsAbsent(want)))...)
	}

	s.noteIfLarge(term, number)

	return term
}

func (s *scanner) noteIfLarge(term *ast.Term, number ast.Number) {
	if n, whole, fits := parseInteger(number); whole && (!fits || n > maxSafeInteger || n < -maxSafeInteger) {
		s.large = append(s.large, ast.ObjectTerm(s.here(term)...))
	}
}

// parseInteger also takes whole floats, since hosts other than fleetvet's reader write 1e+06.
func parseInteger(number ast.Number) (n int64, whole, fitsInt64 bool) {
	if !strings.ContainsAny(string(number), ".eE") {
		n, err := strconv.ParseInt(string(number), 10, 64)

		return n, true, err == nil
	}

	float, _ := strconv.ParseFloat(string(number), 64)
	if math.Abs(float) >= math.MaxInt64 {
		return 0, true, false
	}

	return int64(float), float == math.Trunc(float), true
}
