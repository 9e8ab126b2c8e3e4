package yamlread

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"
)

const quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle

var (
	decimalInteger = regexp.MustCompile(`^[-+]?[0-9]+$`)
	decimalFloat   = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

	errNotFinite = errors.New("is not a finite number, so it cannot be sent as JSON")
)

// scalar is a resolved YAML scalar.
type scalar struct {
	value ast.Value
	// isFloat says that kubectl holds the number as a float64, which shows when it is a key.
	isFloat bool
	float   float64
}

// resolve types a scalar by the YAML 1.1 rules of kubectl's parser. The parser
// used here follows YAML 1.2, so its own tags are of no use.
func resolve(node *yaml.Node) (scalar, error) {
	switch {
	case node.Style&yaml.TaggedStyle != 0:
		return resolveTagged(node.Tag, node.Value)
	case node.Style&quotedStyles != 0, node.Tag == "!":
		return scalar{value: ast.String(node.Value)}, nil
	}

	resolved, err := resolvePlain(node.Value)
	if _, isText := resolved.value.(ast.String); isText && node.Tag == jsonNumberTag {
		return scalar{}, errors.New("is beyond the range of a float64, so it cannot be read")
	}

	return resolved, err
}

func resolveTagged(tag, text string) (scalar, error) {
	var matches func(scalar) bool

	switch tag {
	case "!!binary":
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return scalar{}, errors.New("is tagged !!binary but is not base64")
		}

		return scalar{value: ast.String([]rune(string(decoded)))}, nil
	case "!!null":
		matches = is[ast.Null]
	case "!!bool":
		matches = is[ast.Boolean]
	case "!!float":
		matches = func(s scalar) bool { return s.isFloat || is[ast.Number](s) && fitsInt64(s.value.String()) }
	case "!!int":
		matches = func(s scalar) bool { return is[ast.Number](s) && !s.isFloat }
	default:
		return scalar{value: ast.String(text)}, nil
	}

	resolved, err := resolvePlain(text)
	if err != nil && tag == "!!float" {
		return resolved, err
	}

	if !matches(resolved) {
		return scalar{}, fmt.Errorf("cannot be read as %s", tag)
	}

	if tag == "!!float" && !resolved.isFloat {
		float, _ := strconv.ParseFloat(resolved.value.String(), 64)
		resolved = floatScalar(float)
	}

	return resolved, nil
}

func is[T ast.Value](s scalar) bool {
	_, ok := s.value.(T)

	return ok
}

func resolvePlain(text string) (scalar, error) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return scalar{value: ast.NullValue}, nil
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return scalar{value: ast.Boolean(true)}, nil
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return scalar{value: ast.Boolean(false)}, nil
	case ".nan", ".NaN", ".NAN", ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return scalar{}, errNotFinite
	}

	if number, ok := resolveNumber(text); ok {
		return number, nil
	}

	return scalar{value: ast.String(text)}, nil
}

func resolveNumber(text string) (scalar, bool) {
	if text[0] == '.' {
		float, err := strconv.ParseFloat(text, 64)

		return floatScalar(float), err == nil
	}

	if !strings.ContainsAny(text[:1], "+-0123456789") || strings.Trim(text, "+-._0123456789abcdefABCDEFxXoO") != "" {
		return scalar{}, false
	}

	digits := strings.ReplaceAll(text, "_", "")
	if signed, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return scalar{value: ast.Number(strconv.FormatInt(signed, 10))}, true
	}

	if unsigned, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return scalar{value: ast.Number(strconv.FormatUint(unsigned, 10))}, true
	}

	// kubectl's parser takes a sign after this prefix too.
	if bits, isBinary := strings.CutPrefix(digits, "0b"); isBinary {
		signed, err := strconv.ParseInt(bits, 2, 64)

		return scalar{value: ast.Number(strconv.FormatInt(signed, 10))}, err == nil
	}

	if !decimalFloat.MatchString(digits) {
		return scalar{}, false
	}

	// Beyond the range of a float64 kubectl keeps the text, which also bounds the work below.
	float, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return scalar{}, false
	}

	// Here alone the reader departs from kubectl, which rounds an integer beyond 64 bits.
	if (float >= 1<<64 || float <= -(1<<63)) && decimalInteger.MatchString(digits) {
		exact, _ := new(big.Int).SetString("0"+strings.TrimLeft(digits, "+-0"), 10)
		if digits[0] == '-' {
			exact.Neg(exact)
		}

		return scalar{value: ast.Number(exact.String()), isFloat: true, float: float}, true
	}

	return floatScalar(float), true
}

// floatScalar spells a float as encoding/json does, so a whole one becomes an integer.
func floatScalar(float float64) scalar {
	encoded, _ := json.Marshal(float) // fails only for an infinity, which the callers discard

	text := string(encoded)
	if text == "-0" {
		text = "0"
	}

	return scalar{value: ast.Number(text), isFloat: true, float: float}
}

// roundedFrom reports whether the scalar is a float whose value is not the one that text spells.
func (s scalar) roundedFrom(text string) bool {
	return s.isFloat && significantDigits(s.value.String()) != significantDigits(text)
}

func significantDigits(number string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")

	return strings.Trim(strings.NewReplacer("_", "", ".", "").Replace(mantissa), "+-0")
}

func fitsInt64(digits string) bool {
	_, err := strconv.ParseInt(digits, 10, 64)

	return err == nil
}

func target(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}

	return node
}
