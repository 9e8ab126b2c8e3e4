# METADATA
# title: A file mode should be written in octal
# description: |
#   Without a leading zero a mode is decimal: 400 is 0620, which lets the group write. The decimal forms
#   256, 288, 420 and 493 are right, and are not reported.
# custom:
#   severity: warning
#   fix: Add a leading zero. In JSON, write the decimal value.
#   partial: true
#   written: true
package fleetvet.rules.pod.file_modes

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains outcome.finding(mode.path, fault, sprintf("the mode is 0%s", [octal])) if {
	some mode in views.nodes.FileMode
	mode.value in {400, 440, 444, 500}
	octal := format_int(mode.value, 8)
	digits := text.show(mode.value)
	fault := sprintf("%s %s is decimal; did you mean 0%s?", [paths.last(mode.path), digits, digits])
}

# Octal 0620 has the value 400, and is no mistake. Only input.source shows how the number was written.
exceptions contains number.path if {
	some number in input.source.respelled
	regex.match(`^0o?[0-7]{3}$`, number.text)
}
