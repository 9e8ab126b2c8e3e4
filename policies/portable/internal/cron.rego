# Says what is wrong with a cron expression, or "".
package fleetvet.portable.internal.cron

import data.fleetvet.portable.internal.decimal

fault(expression) := "" if {
	expression in {"@annually", "@daily", "@hourly", "@midnight", "@monthly", "@weekly", "@yearly"}
} else := duration_fault(expression) if {
	startswith(expression, "@every ")
} else := sprintf("unrecognized descriptor: %s", [expression]) if {
	startswith(expression, "@")
} else := fields_fault(regex.find_n(`[^\t-\r\x{85}\pZ]+`, expression, -1))

fields_fault(fields) := sprintf("expected exactly 5 fields, found %d: [%s]", [count(fields), concat(" ", fields)]) if {
	count(fields) != 5
} else := first([range_fault(range, bounds[i]) |
	some i, field in fields
	some range in split(field, ",")
	range != ""
])

first(faults) := array.concat([found | some found in faults; found != ""], [""])[0]

bounds := [
	{"min": 0, "max": 59, "names": []},
	{"min": 0, "max": 23, "names": []},
	{"min": 1, "max": 31, "names": []},
	{"min": 1, "max": 12, "names": split("jan feb mar apr may jun jul aug sep oct nov dec", " ")},
	{"min": 0, "max": 6, "names": split("sun mon tue wed thu fri sat", " ")},
]

range_fault(range, bound) := first(faults) if {
	parts := split(range, "/")
	ends := ends_of(parts[0], bound)
	faults := [
		first([number_fault(end, bound) | some end in array.slice(ends, 0, 1)]),
		first([sprintf("too many hyphens: %s", [range]) | count(ends) > 2]),
		first([number_fault(end, bound) | some end in array.slice(ends, 1, 2)]),
		first([sprintf("too many slashes: %s", [range]) | count(parts) > 2]),
		first([number_fault(step, {"names": []}) | some step in array.slice(parts, 1, 2)]),
		order_fault(range, number(ends[0], bound), number(last_end(ends, parts, bound), bound), bound),
		first([sprintf("step of range should be a positive number: %s", [range]) | regex.match(`^[-+]?0+$`, parts[1])]),
	]
}

ends_of(span, bound) := [format_int(bound.min, 10), format_int(bound.max, 10)] if {
	split(span, "-")[0] in {"*", "?"}
} else := split(span, "-")

# "5/15" runs to the end of the field.
last_end(ends, parts, bound) := format_int(bound.max, 10) if {
	count(ends) == 1
	count(parts) == 2
} else := ends[count(ends) - 1]

order_fault(range, start, end, bound) := reason if {
	start < bound.min
	reason := sprintf("beginning of range (%d) below minimum (%d): %s", [start, bound.min, range])
} else := sprintf("end of range (%d) above maximum (%d): %s", [end, bound.max, range]) if {
	end > bound.max
} else := sprintf("beginning of range (%d) beyond end of range (%d): %s", [start, end, range]) if {
	start > end
} else := ""

# A value that is not a number has already been reported, so any result will do here.
number(word, bound) := bound.min + i if {
	some i, name in bound.names
	name == lower(word)
} else := decimal.small(word) if {
	regex.match(`^[-+]?0*[0-9]{1,30}$`, word)
} else := 0

number_fault(word, bound) := "" if {
	lower(word) in bound.names
} else := atoi_fault(word, "value out of range") if {
	is_beyond_int64(word)
} else := atoi_fault(word, "invalid syntax") if {
	not regex.match(`^[-+]?[0-9]+$`, word)
} else := sprintf("negative number (%d) not allowed: %s", [decimal.small(word), word]) if {
	decimal.small(word) < 0
} else := ""

atoi_fault(word, reason) := sprintf("failed to parse int from %s: strconv.Atoi: parsing %q: %s", [word, word, reason])

# Go gives up at the end of uint64, before it sees what follows the digits.
is_beyond_int64(word) if decimal.compare(decimal.magnitude(leading_integer(word)), "18446744073709551615") > 0

is_beyond_int64(word) if {
	regex.match(`^[-+]?[0-9]+$`, word)
	decimal.compare(leading_integer(word), "9223372036854775807") > 0
}

is_beyond_int64(word) if {
	regex.match(`^-[0-9]+$`, word)
	decimal.compare(leading_integer(word), "-9223372036854775808") < 0
}

leading_integer(word) := decimal.signed(substring(word, 0, 1), trim_left(start, "+-")) if {
	start := regex.find_n(`^[-+]?[0-9]+`, word, 1)[0]
}

duration_fault(expression) := "" if {
	regex.match(`^@every [-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$`, expression)
	is_number(time.parse_duration_ns(trim_prefix(expression, "@every ")))
} else := sprintf("failed to parse duration %s: time: %s %s", [expression, reason, quoted(duration)]) if {
	duration := trim_prefix(expression, "@every ")
	reason := duration_reason(duration)
}

duration_reason(duration) := reasons[0] if {
	terms := regex.find_all_string_submatch_n(`(\d*\.?\d*)([^\d.]*)`, regex.replace(duration, `^[-+]`, ""), -1)
	reasons := [term_reason(amount, unit) | some [_, amount, unit] in terms]
	count(reasons) > 0
} else := "invalid duration"

term_reason(amount, unit) := "invalid duration" if {
	amount in {"", "."}
} else := "missing unit in duration" if {
	unit == ""
} else := sprintf("unknown unit %s in duration", [quoted(unit)]) if {
	not unit in {"ns", "us", "µs", "μs", "ms", "s", "m", "h"}
}

# Go's time package spells each byte outside printable ASCII in hexadecimal.
quoted(string) := sprintf(`"%s"`, [concat("", [escaped(character) | some character in split(string, "")])])

escaped(character) := regex.replace(character, `["\\]`, `\$0`) if {
	regex.match(`[ -\x7f]`, character)
} else := regex.replace(hex.encode(character), `..`, `\x$0`)
