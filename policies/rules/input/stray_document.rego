# METADATA
# title: Every document of a manifest must be an object
# description: |
#   kubectl refuses a file in which a document is no object. Most often a stray `---` has cut an object
#   in two, and kubectl applies the first half before it fails. It also refuses an array of objects.
# custom:
#   severity: error
#   fix: Delete the --- above it, or give it apiVersion and kind. Put an array under the items of a List.
package fleetvet.rules.input.stray_document

import data.fleetvet.lib.outcome
import data.fleetvet.rules.input.type_missing

findings contains outcome.refused([], "the document is an array, and not an object or a List") if {
	input.source.stray
	is_array(input.object)
}

findings contains outcome.refused([], fault) if {
	input.source.stray
	not is_array(input.object)
	not type_missing.is_half_known
	fault := "the file holds objects, but this document is none: it lacks apiVersion or kind"
}
