# Exact arithmetic on integers written in decimal. Stock OPA's own keeps only 64 bits.
package fleetvet.portable.internal.decimal

max_digits := 1000

# Plain digits with no leading zero, for a whole number or a string that spells one.
canonical(n) := spelling(n) if {
	regex.match(`^(0|-?[1-9][0-9]{0,999})$`, spelling(n))
} else := signed(sign, shifted.digits) if {
	pattern := `^([-+]?)([0-9]+)(?:\.([0-9]+))?(?:[eE]([-+]?0*[0-9]{1,4}))?$`
	[_, sign, whole, fraction, exponent] := regex.find_all_string_submatch_n(pattern, spelling(n), 1)[0]
	count(fraction) <= max_digits
	small(exponent) >= 0 - max_digits
	count(trim_left(whole, "0")) + max([small(exponent), 0]) <= max_digits
	shifted := shift(concat("", [whole, fraction]), small(exponent) - count(fraction))
	not shifted.inexact
}

spelling(n) := n if {
	is_string(n)
} else := json.marshal(n) if is_number(n)

# A few digits as a number. to_number would keep a "+" or a leading zero in the result.
small(text) := to_number(signed(substring(text, 0, 1), trim_left(text, "+-")))

signed(sign, digits) := "0" if {
	trim_left(digits, "0") == ""
} else := concat("", ["-", trim_left(digits, "0")]) if {
	sign == "-"
} else := trim_left(digits, "0")

# Multiplies by a power of ten, and says whether that dropped anything but zeros.
shift(digits, places) := {"digits": concat("", [digits, zeros(places)]), "inexact": false} if {
	places >= 0
} else := {"digits": substring(digits, 0, kept), "inexact": count(trim_right(digits, "0")) > kept} if {
	kept := max([count(digits) + places, 0])
}

zeros(length) := replace(sprintf(sprintf("%%%ds", [length]), [""]), " ", "0") if {
	length > 0
} else := ""

# The functions below take and return canonical strings.
compare(a, b) := 0 if {
	a == b
} else := -1 if {
	json.unmarshal(a) < json.unmarshal(b)
} else := 1

added(a, b) := format_int(to_number(a) + to_number(b), 10) if {
	count(a) < 16
	count(b) < 16
} else := signed(sign_of(a), combined(magnitude(a), magnitude(b), 1)) if {
	sign_of(a) == sign_of(b)
} else := signed(sign_of(a), combined(magnitude(a), magnitude(b), -1)) if {
	compare(magnitude(a), magnitude(b)) >= 0
} else := signed(sign_of(b), combined(magnitude(b), magnitude(a), -1))

multiplied(a, b) := format_int(to_number(a) * to_number(b), 10) if {
	count(a) + count(b) < 16
} else := signed(sign, combined(combined(rows[0], rows[1], 1), rows[2], 1)) if {
	sign := {true: "", false: "-"}[sign_of(a) == sign_of(b)]
	left := limbs(magnitude(a))
	right := limbs(magnitude(b))
	columns := [sum([(limb * right[column - i]) | some i, limb in left]) |
		some column in numbers.range(0, count(left) + count(right))
	]

	# A column's total is up to three limbs long: each makes a row of its own, to be added.
	rows := [concat("", [digits, zeros(row * width)]) |
		some row in [0, 1, 2]
		digits := joined([limb_at(limbs(format_int(total, 10)), row) | some total in columns])
	]
}

negated(n) := signed({"": "-", "-": ""}[sign_of(n)], magnitude(n))

sign_of(n) := "-" if {
	startswith(n, "-")
} else := ""

magnitude(n) := trim_prefix(n, "-")

# A limb is this many digits, so that a column of products stays exact.
width := 6

base := 1000000

# a + b or a - b, as direction is 1 or -1. The result must not be negative.
combined(a, b, direction) := joined(result) if {
	left := limbs(a)
	right := limbs(b)
	totals := [(limb_at(left, i) + (direction * limb_at(right, i))) |
		some i in numbers.range(0, max([count(left), count(right)]))
	]
	result := [(((total + carry(totals, i, direction)) + base) % base) | some i, total in totals]
}

# Rego has no loop to propagate a carry, so find the nearest lower limb that generates or absorbs one.
carry(totals, i, direction) := direction if {
	passes_on := {1: base - 1, -1: 0}[direction]
	origin := max([j | some j, total in array.slice(totals, 0, i); total != passes_on])
	totals[origin] != (totals[origin] + base) % base
} else := 0

# The lowest limb comes first.
limbs(digits) := [small(strings.reverse(limb)) | some limb in regex.find_n(`.{1,6}`, strings.reverse(digits), -1)]

limb_at(list, i) := list[i] if {
	i < count(list)
} else := 0

joined(list) := concat("", [sprintf("%06d", [limb]) | some limb in array.reverse(list)])
