# Twin of shape.scan. The export adds shape.table() as a literal.
package fleetvet.portable.shape

import data.fleetvet.portable.internal.scanner

scan(resource) := result if {
	# The scanner's rules are computed once for each input, which functions would not be.
	# regal ignore:with-outside-test-context
	result := scanner.result with input as {"object": resource}
} else := could_not_scan(["one", "another"])

# Stock hosts hide a builtin's error, and an undefined scan would let the object pass.
# A function with two results is an error that none of them hides.
could_not_scan(kinds) := {"kind": kind} if some kind in kinds
