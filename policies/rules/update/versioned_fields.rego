# METADATA
# title: A chart's version should stay out of immutable fields
# description: |
#   The chart installs, and then cannot be upgraded. fleetvet renders it again with a higher `version` and `appVersion`
#   and the next `.Release.Revision`, and reports each immutable field that changes while the object's name does not. It
#   needs no `--base`.
# custom:
#   severity: warning
#   fix: Keep the version out of this field. Selectors and claim templates take only labels that never change.
package fleetvet.rules.update.versioned_fields

import data.fleetvet.lib.outcome
import data.fleetvet.lib.paths
import data.fleetvet.lib.update.delivery
import data.fleetvet.lib.update.immutable
import data.fleetvet.lib.views

findings contains object.union(outcome.finding(path, fault, "an upgrade to another version is refused"), advice) if {
	input.source.versioned
	views.resource.metadata.name
	not ["metadata", "name"] in input.source.versioned
	delivery.is_updated
	some field in immutable.fields
	path := min({versioned |
		some versioned in input.source.versioned
		paths.is_under(versioned, field)
		not immutable.is_exempt(versioned)
	})

	# update/immutable-fields reports the upgrade at hand.
	not immutable.broken[field]
	fault := sprintf("%s follows the release's version, but %s is immutable", [paths.name(path), paths.field(field)])
}

default advice := {}

advice := {"fix": sprintf("Make the %s a hook, or put .Release.Revision in its name.", [views.kind])} if {
	views.kind in {"Job", "Pod"}
}
