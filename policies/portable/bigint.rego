# Twins of the bigint builtins.
package fleetvet.portable.bigint

import data.fleetvet.portable.internal.decimal

cmp(a, b) := decimal.compare(decimal.canonical(a), decimal.canonical(b))

# json.unmarshal keeps every digit.
# regal ignore:rule-shadows-builtin
sum(a, b) := json.unmarshal(decimal.added(decimal.canonical(a), decimal.canonical(b)))

sub(a, b) := json.unmarshal(decimal.added(decimal.canonical(a), decimal.negated(decimal.canonical(b))))

# regal ignore:rule-shadows-builtin
product(a, b) := json.unmarshal(decimal.multiplied(decimal.canonical(a), decimal.canonical(b)))

fits(n, type) := false if {
	decimal.compare(decimal.canonical(n), ends[type].min) < 0
} else := decimal.compare(decimal.canonical(n), ends[type].max) <= 0

ends := {
	"int32": {"min": "-2147483648", "max": "2147483647"},
	"int64": {"min": "-9223372036854775808", "max": "9223372036854775807"},
}

# sprintf reads a number with an exponent as a float64, and prints its shortest decimal.
via_float64(n) := decimal.canonical(sprintf("%v", [float])) if {
	float := json.unmarshal(concat("", [decimal.canonical(n), "e0"]))
	abs(float) < 1.7976931348623158e308
}
