# METADATA
# title: An object that a build needs should be listed in it
# description: |
#   A built object refers to another that lies beside one of the build's kustomizations, or below one that Flux or Argo
#   CD deploys, and nothing lists it. A Secret in plain text is taken for a sample, or for one that is applied by hand.
# custom:
#   severity: warning
#   fix: Add the file or its directory to the kustomization's resources.
package fleetvet.rules.references.unlisted

import data.fleetvet.lib.across.absent
import data.fleetvet.lib.across.wiring

seeks contains target if some target in wiring.seeks

facts contains fact if some fact in wiring.facts

findings contains finding if some finding in absent.findings("unlisted")
