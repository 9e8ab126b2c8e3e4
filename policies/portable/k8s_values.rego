# Twins of the k8s builtins that read one value.
package fleetvet.portable.k8s

import data.fleetvet.portable.internal.decimal
import data.fleetvet.portable.internal.formats
import data.fleetvet.portable.internal.quantities

is_format(format, string) if {
	is_string(string)
	formats.has(format, string)
} else := false if {
	is_string(string)
	format in formats.names
}

parse_quantity(quantity) := quantities.parse(decimal.spelling(quantity))
