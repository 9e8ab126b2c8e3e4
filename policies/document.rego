# The entry point for a bare document, as `fleetvet eval` and `opa eval` pass it.
package fleetvet

import data.fleetvet.configured
import data.fleetvet.lib.paths
import data.fleetvet.router

findings contains {
	"rule": finding.rule,
	"severity": finding.severity,
	"field": paths.field(finding.path),
	"path": finding.path,
	"msg": finding.msg,
} if {
	envelope := {"object": input, "source": source, "settings": configured.settings}

	# regal ignore:with-outside-test-context
	raised := router.findings with input as envelope
	some finding in raised
}

# Only fleetvet's own reader knows how the document was written.
default source := {}

source := data.fleetvet_source
