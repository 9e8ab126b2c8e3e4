# METADATA
# title: What Flux or Argo CD waits for should be deployed
# description: |
#   A `dependsOn`, a chart's source or an Application's project names an object that the repository does not deploy to
#   that cluster and namespace, although it deploys others of the kind. The rule needs the whole repository as input.
# custom:
#   severity: warning
#   fix: Correct the name, or give the namespace. dependsOn takes only objects of its own kind.
package fleetvet.rules.references.missing

import data.fleetvet.lib.across.absent
import data.fleetvet.lib.across.wiring

seeks contains target if some target in wiring.seeks

facts contains fact if some fact in wiring.facts

findings contains finding if some finding in absent.findings("missing")
