# Resource quantities, as apimachinery reads them.
package fleetvet.portable.internal.quantities

import data.fleetvet.portable.internal.decimal

# {sign, digits, exponent, factor}: the size is digits * factor * 10^exponent. Undefined for an invalid quantity.
parts(string) := {"sign": sign, "digits": digits, "exponent": exponent, "factor": unit.factor} if {
	trimmed := trim_space(string)
	trimmed != ""
	count(trimmed) <= 100
	pattern := `^([-+]?)([0-9]*)(?:\.([0-9]*))?(.*)$`
	[_, sign, whole, fraction, suffix] := regex.find_all_string_submatch_n(pattern, trimmed, 1)[0]
	unit := unit_of(suffix)
	digits := concat("", [whole, fraction])
	is_readable(digits, suffix)
	exponent := unit.exponent - count(fraction)
}

unit_of(suffix) := {"exponent": decimal_suffixes[suffix], "factor": "1"} if {
	suffix in object.keys(decimal_suffixes)
} else := {"exponent": 0, "factor": binary_suffixes[suffix]} if {
	binary_suffixes[suffix]
} else := {"exponent": decimal.small(substring(suffix, 1, -1)), "factor": "1"} if {
	regex.match(`^[eE][-+]?0*[0-9]{1,2}$`, suffix)
}

decimal_suffixes := {"n": -9, "u": -6, "m": -3, "": 0, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}

binary_suffixes := {
	"Ki": "1024",
	"Mi": "1048576",
	"Gi": "1073741824",
	"Ti": "1099511627776",
	"Pi": "1125899906842624",
	"Ei": "1152921504606846976",
}

is_readable(digits, _) if digits != ""

# A bare suffix is zero, but only on apimachinery's fast path.
is_readable("", suffix) if {
	not suffix in {"Pi", "Ei"}
	unit_of(suffix).exponent >= -9
}

parse(string) := {"milli": json.unmarshal(digits), "rounded": milli.inexact} if {
	quantity := parts(string)
	size := decimal.multiplied(decimal.signed("", quantity.digits), quantity.factor)
	nano := rounded_up(decimal.shift(size, quantity.exponent + 9))
	milli := decimal.shift(capped(nano, quantity.factor), -6)
	digits := decimal.signed(quantity.sign, rounded_up(milli))
}

rounded_up(shifted) := decimal.added(decimal.signed("", shifted.digits), "1") if {
	shifted.inexact
} else := decimal.signed("", shifted.digits)

# A quantity with a binary suffix stops at the end of int64.
capped(nano, factor) := largest if {
	factor != "1"
	largest := "9223372036854775807000000000"
	decimal.compare(nano, largest) > 0
} else := nano
