# Runs the rules on one envelope. The fleetvet command replaces this module with a builtin, which
# gives the same findings from the rules that it has compiled already.
package fleetvet.engine

import data.fleetvet.router

findings(envelope) := raised if {
	# regal ignore:with-outside-test-context
	raised := router.findings with input as envelope
}
