# METADATA
# title: A reference should match the object that it almost names
# description: |
#   An absent target is normal, since it may be applied from elsewhere. The rule reports one only if the same
#   directory or build has an object that nothing else there uses, with that name in another namespace or with a
#   name that differs by one typo. It reads the names of ConfigMaps, Secrets, claims, service accounts and roles,
#   the backends and Gateways of a route, and Flux's Providers and ImageRepositories.
# custom:
#   severity: warning
#   fix: Correct the name, or put both objects in one namespace.
package fleetvet.rules.references.near_miss

import data.fleetvet.lib.across.absent
import data.fleetvet.lib.across.wiring

seeks contains target if some target in wiring.seeks

facts contains fact if some fact in wiring.facts

findings contains finding if some finding in absent.findings("near miss")
