# METADATA
# title: A key must stay as it is written
# description: |
#   kubectl reads YAML 1.1, where an unquoted `on`, `y` or `no` is a boolean and `1.10` or `0755` is a
#   number, even as a key. The key that is stored is the text of that value: `true`, `1.1`, `493`.
# custom:
#   severity: warning
#   fix: Put the key in quotes.
#   partial: true
package fleetvet.rules.yaml.retyped_keys

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.text
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(key.path, fault, consequence), {"key": true}) if {
	views.kind != ""
	some key in input.source.retyped_keys
	not key.path in unknown_fields
	fault := sprintf("the unquoted key %s is not read as text", [text.shorten(key.text)])
	consequence := sprintf("stored as %q", [paths.last(key.path)])
}

unknown_fields contains problem.path if some problem in views.problems.unknown
