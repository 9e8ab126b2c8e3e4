# METADATA
# title: A build should make the ConfigMap or the Secret that it means to
# description: |
#   Either may be applied from elsewhere, so the rule needs a sign that this one is not. The build makes another that
#   nothing reads, and that is its only one or has a like name. Or the other overlays of the workload make it, or a
#   chart names it after its release. The rule is silent if a part of the build is not rendered, or is a custom
#   resource that it does not know.
# custom:
#   severity: warning
#   fix: Use one name on both sides, add the object to this build, or mark the reference as optional.
package fleetvet.rules.references.unmade

import data.fleetvet.lib.across.absent
import data.fleetvet.lib.across.wiring

seeks contains target if some target in wiring.seeks

facts contains fact if some fact in wiring.facts

findings contains finding if some finding in absent.findings("unmade")
