# METADATA
# title: Agones' images should be of the same release as its chart
# description: |
#   The chart brings the CRDs, the roles and the settings of its own release. If the values pin an image's tag, an
#   upgrade of the chart leaves the old controller or sidecar running against those.
# custom:
#   severity: warning
#   fix: Remove the tag, so that it follows the chart.
package fleetvet.rules.agones.pinned_image

import data.fleetvet.lib.outcome
import data.fleetvet.lib.text

findings contains outcome.finding([], fault, "the image does not match the chart's CRDs and settings") if {
	pin := input.source.pin
	minor(pin.tag) != minor(pin.chart)
	fault := sprintf("%s is %s, but Agones' chart is %s", [pin.key, text.show(pin.tag), text.show(pin.chart)])
}

# Undefined for a range that spans releases, and for a tag that is no version.
minor(version) := regex.find_all_string_submatch_n(`^[~v]?(1\.[0-9]+)\.[0-9x*]+([-+@].*)?$`, version, 1)[0][1]
